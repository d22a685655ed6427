// The one form in which rows wait in an outbox, whatever their destination.
import type { PageOrigin, Row, Value } from './sink.js';

/** A value that survives JSON and keeps its type. */
export type Cell = string | number | boolean | null | { date: number } | { json: string };

export interface WaitingRow {
  table: string;
  url: string;
  fields: string[];
  cells: Cell[];
}

/** Rows of one page, which are delivered together or not at all. */
export interface WaitingPage extends PageOrigin {
  rows: WaitingRow[];
}

/** Outboxes of run state 1 may also hold single rows: the HTTP sink's as they are, and a plugin's as a tuple. */
export type OutboxItem = WaitingPage | Row | [table: string, url: string, cells: [string, Cell][]];

export function encodePage({ page, version, single, singleIn, toldBy, exact }: PageOrigin, rows: Row[]): WaitingPage {
  // Many times faster than a spread.
  return { page, version, single, singleIn, toldBy, exact, rows: rows.map(encodeRow) };
}

export function encodeRow({ table, url, values }: Row): WaitingRow {
  return { table, url, fields: Object.keys(values), cells: Object.values(values).map(toCell) };
}

export function decodeRow({ table, url, fields, cells }: WaitingRow): Row {
  return { table, url, values: Object.fromEntries(fields.map((field, at) => [field, fromCell(cells[at])])) };
}

export function decodeRows(pages: WaitingPage[]): Row[] {
  return pages.flatMap(({ rows }) => rows.map(decodeRow));
}

export function readItem(item: OutboxItem): WaitingPage {
  if ('page' in item) return item;
  if ('values' in item && !Array.isArray(item)) return { page: item.url, rows: [encodeRow(item)] };
  const [table, url, pairs] = item;
  const row = { table, url, fields: pairs.map(([field]) => field), cells: pairs.map(([, cell]) => cell) };
  return { page: url, rows: [row] };
}

export function isUrl(value: unknown): value is string {
  return typeof value === 'string' && /^https?:\/\/\S+$/.test(value);
}

export function toCell(value: Value | undefined): Cell {
  if (value === undefined || value === null) return null;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? null : { date: value.getTime() };
  return typeof value === 'object' ? { json: JSON.stringify(value) } : value;
}

export function fromCell(cell: Cell): Value {
  if (cell === null || typeof cell !== 'object') return cell;
  return 'date' in cell ? new Date(cell.date) : JSON.parse(cell.json);
}
