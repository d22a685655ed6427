import { statSync, truncateSync } from 'node:fs';
import { RunError } from '../errors.js';
import { AppendFile } from '../state/append-file.js';
import { replaceFile } from '../state/durable.js';
import { cellOf, csvLines, headerLine, readHeader, widened } from './csv-format.js';
import { endsMidLine } from './read-part.js';
import type { Row } from './sink.js';

export type CsvState = {
  path: string;
  length: number;
  /** Every column, while the header still lacks some. */
  lateColumns?: string[];
};

/**
 * One table's file. A field that comes after the header was written gets its cells at once, and its name when the
 * file is closed. As that moves every byte, the journal must not cut such a file back, and it does so itself.
 */
export class CsvFile {
  readonly #file: AppendFile;
  /** Each heading's place. */
  readonly #places = new Map<string, number>();
  readonly #columns: string[] = [];
  #headerWidth = 0;
  #records: string[][] = [];
  #committedLength = -1;

  constructor(path: string, flags: 'a' | 'w', declared: Iterable<string>, earlier?: CsvState) {
    if (earlier) cutBack(earlier);
    this.#file = new AppendFile(path, flags);
    const header = this.#file.length > 0 ? readHeader(path).columns : [];
    this.#headerWidth = header.length;
    for (const heading of earlier?.lateColumns ?? header) this.#places.set(heading, this.#columns.push(heading) - 1);
    for (const name of declared) this.#placeOf(name);
    if (header.length > 0 && endsMidLine(this.#file)) this.#file.append('\r\n');
  }

  get path(): string {
    return this.#file.path;
  }

  write(values: Row['values']): void {
    const record: string[] = [];
    for (const name of Object.keys(values)) record[this.#placeOf(name)] = cellOf(values[name]);
    this.#records.push(record);
  }

  async checkpoint(): Promise<CsvState> {
    const [file, columns] = [this.#file, this.#columns];
    if (this.#headerWidth === 0 && columns.length > 0) {
      file.append(headerLine(columns));
      this.#headerWidth = columns.length;
    }
    if (columns.length > 0)
      file.append(csvLines(this.#records.map((record) => columns.map((_, at) => record[at] ?? ''))));
    this.#records = [];
    const state = { path: file.path, length: file.length, ...(this.#isOutgrown && { lateColumns: [...columns] }) };
    await file.flush();
    return state;
  }

  sync(): Promise<void> {
    return this.#file.sync();
  }

  committed({ length, lateColumns }: CsvState): void {
    this.#committedLength = lateColumns?.length === this.#columns.length ? length : -1;
  }

  async close(): Promise<void> {
    await this.#file.close();
    // With rows that are not committed, the header waits for the run that carries on.
    if (this.#committedLength === this.#file.length) replaceFile(this.path, widened(this.path, this.#columns));
  }

  get #isOutgrown(): boolean {
    return this.#columns.length > this.#headerWidth;
  }

  #placeOf(name: string): number {
    const heading = cellOf(name);
    const place = this.#places.get(heading) ?? this.#columns.push(heading) - 1;
    this.#places.set(heading, place);
    return place;
  }
}

function cutBack({ path, length, lateColumns }: CsvState): void {
  if (lateColumns === undefined) return;
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) < length) {
    throw new RunError(
      `${path} has lost rows of the interrupted run. Put that file back, or add --fresh to start over.`,
    );
  }
  // A file whose header was mended held nothing but committed rows.
  if (readHeader(path).columns.length < lateColumns.length) truncateSync(path, length);
}
