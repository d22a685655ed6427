import { LOCALE, t } from './words.js';

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const WHOLE = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat(LOCALE, { notation: 'compact', maximumSignificantDigits: 3 });
const RELATIVE = new Intl.RelativeTimeFormat(LOCALE, { numeric: 'always', style: 'short' });

function timeFormat(options: Intl.DateTimeFormatOptions): (time: number) => string {
  return new Intl.DateTimeFormat(LOCALE, { hourCycle: 'h23', ...options }).format;
}

export const count = WHOLE.format;
export const short = SHORT.format;
export const day = timeFormat({ month: 'short', day: 'numeric' });
export const minute = timeFormat({ hour: '2-digit', minute: '2-digit' });
export const second = timeFormat({ timeStyle: 'medium' });
export const moment = timeFormat({ month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' });
export const exactMoment = timeFormat({ dateStyle: 'medium', timeStyle: 'medium' });

/** Rounded down, so that 100% means all. */
export const percent = (share: number): string => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

export const milliseconds = (ms: number): string => `${count(ms)} ms`;

export function bytes(size: number): string {
  const step = Math.min(4, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${Number((size / 1000 ** step).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][step]}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return t('{s} s', { s: ms < 9950 ? Math.max(0, Math.round(ms / 100) / 10) : seconds });
  if (minutes < 60) return t('{m} min {s} s', { m: minutes, s: seconds % 60 });
  return t('{h} h {m} min', { h: Math.floor(minutes / 60), m: minutes % 60 });
}

export function relative(time: number): string {
  const away = time - Date.now();
  const distance = Math.abs(away);
  if (distance < MINUTE) return away > 2000 ? RELATIVE.format(Math.round(away / 1000), 'second') : t('just now');
  if (distance < HOUR) return RELATIVE.format(Math.round(away / MINUTE), 'minute');
  if (distance < 2 * DAY) return RELATIVE.format(Math.round(away / HOUR), 'hour');
  return RELATIVE.format(Math.round(away / DAY), 'day');
}

/** With its escapes read, so that a Chinese path can be. */
export function readableUrl(url: string): string {
  try {
    return decodeURI(url);
  } catch {
    return url;
  }
}
