// A CSV page as spreadsheets and people write it.
import { parse } from 'csv-parse/sync';
import { type Fields, uniqueHeadings } from './values.js';

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLED_LINES = 50;

/** A row of text for each line below the heading. Blank lines, and title lines above the heading, are left out. */
export function csvRows(text: string, delimiter?: string): Fields[] {
  if (/^\s*<(?:!doctype|html|\?xml)/i.test(text)) throw new Error('the page is HTML or XML, not CSV');
  const [preamble = '', declared] = /^\ufeff?(?:"?sep=(.)"?[^\S\r\n]*(?:\r\n?|\n))?/i.exec(text) ?? [];
  const body = text.slice(preamble.length);
  const lines = readLines(body, delimiter ?? declared ?? detectDelimiter(body));
  const start = headingIndex(lines);
  const used = lines.slice(start).reduce((widest, line) => Math.max(widest, filledWidth(line)), 0);
  const names = uniqueHeadings(Array.from({ length: used }, (_, column) => lines[start][column]?.trim() ?? ''));
  return lines
    .slice(start + 1)
    .map((line) => Object.fromEntries(names.map((name, column) => [name, line[column] ?? ''])));
}

function readLines(text: string, delimiter: string, to?: number): string[][] {
  const options = {
    delimiter,
    to,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
  };
  return (parse(text, { ...options, trim: true, skip_records_with_empty_values: true }) as string[][]).filter(
    (line) => filledWidth(line) > 0,
  );
}

function filledWidth(line: string[]): number {
  return line.findLastIndex((cell) => cell !== '') + 1;
}

/** The one that splits the most lines into one number of cells. */
function detectDelimiter(text: string): string {
  const scored = DELIMITERS.map((delimiter) => {
    try {
      const lines = readLines(text, delimiter, SAMPLED_LINES);
      const { width, count } = usualWidth(lines);
      return { delimiter, width, count: width > 1 ? count : 0 };
    } catch {
      return { delimiter, width: 0, count: 0 };
    }
  });
  return scored.sort((a, b) => b.count - a.count || (a.count && b.width - a.width))[0].delimiter;
}

function usualWidth(lines: string[][]): { width: number; count: number } {
  const counts = new Map<number, number>();
  for (const { length } of lines) counts.set(length, (counts.get(length) ?? 0) + 1);
  const [width, count] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [0, 0];
  return { width, count };
}

/** A title fills only its first cell, where a heading fills several. */
function headingIndex(lines: string[][]): number {
  const sample = lines.slice(0, SAMPLED_LINES);
  const { width } = usualWidth(sample);
  const isHeading = (line: string[]): boolean => filledWidth(line) > Math.max(1, width / 2);
  return width > 1 ? Math.max(0, sample.findIndex(isHeading)) : 0;
}
