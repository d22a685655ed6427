import { DateFormat } from '../../java/date-format.js';

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(?:[.,](\d+))? ?(Z|[+-]\d\d(?::?\d\d)?)?)?(?!\d)/i;

/** `format` is a SimpleDateFormat pattern, or one of three words that are no valid pattern. Throws SyntaxError. */
export function compileDateParser(format: string, timeZone: string | undefined): (text: string) => Date | null {
  if (format === 'iso') return isoParser(timeZone);
  if (format === 'epochSeconds') return (text) => sinceEpoch(text, 1000);
  if (format === 'epochMillis') return (text) => sinceEpoch(text, 1);
  const dateFormat = new DateFormat(format, timeZone);
  return (text) => dateFormat.parse(text);
}

function isoParser(timeZone: string | undefined): (text: string) => Date | null {
  const local = new DateFormat("yyyy-MM-dd'T'HH:mm:ss.SSS", timeZone);
  return (text) => {
    const match = ISO.exec(text);
    if (!match) return null;
    const [, day, time = '00:00', seconds = ':00', fraction = '', zone] = match;
    const stamp = `${day}T${time}${seconds}.${fraction.padEnd(3, '0').slice(0, 3)}`;
    // The lenient pattern would turn a placeholder such as 0000-00-00 into a date.
    if (Number.isNaN(Date.parse(`${stamp}Z`))) return null;
    if (zone === undefined) return local.parse(stamp);
    const offset = zone.length === 1 ? 'Z' : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`;
    return valid(new Date(stamp + offset));
  };
}

function sinceEpoch(text: string, unitMs: number): Date | null {
  return /^-?\d+(?:\.\d+)?$/.test(text) ? valid(new Date(Math.round(Number(text) * unitMs))) : null;
}

function valid(date: Date): Date | null {
  return Number.isNaN(date.getTime()) ? null : date;
}
