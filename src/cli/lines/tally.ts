import { type Count, type Tally, totalOf } from '../../tally.js';
import { grouped } from '../terminal.js';

const MAX_URL_SHOWN = 200;

/** A heading with the total, then a line for each reason, commonest first, with its first case. */
export function tallyLines(heading: string, tally: Tally<string>): string[] {
  const entries = (Object.entries(tally) as [string, Count][]).sort(([, a], [, b]) => b.count - a.count);
  if (entries.length === 0) return [];
  const countWidth = grouped(entries[0][1].count).length;
  const reasonWidth = Math.max(...entries.map(([reason]) => reason.length));
  const lines = entries.map(([reason, { count, samples }]) => {
    const line = `  ${grouped(count).padStart(countWidth)} ${reason.padEnd(reasonWidth)}`;
    if (samples.length === 0) return line.trimEnd();
    const { url, detail } = samples[0];
    const shown = url.length > MAX_URL_SHOWN ? `${url.slice(0, MAX_URL_SHOWN)}...` : url;
    return `${line}  ${count > 1 ? 'such as ' : ''}${shown}${detail ? ` - ${detail}` : ''}`.replaceAll('\n', ' ');
  });
  return [`${heading}: ${grouped(totalOf(tally))}`, ...lines];
}
