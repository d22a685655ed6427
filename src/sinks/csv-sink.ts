import { existsSync, readFileSync, statSync, truncateSync } from 'node:fs';
import { extname, join, resolve } from 'node:path';
import { replaceFile } from '../state/durable.js';
import type { Mark } from '../state/output.js';
import { digestOf } from '../state/state-dir.js';
import { CsvFile, type CsvState } from './csv-file.js';
import type { Row, Sink, SinkContext, SinkReport } from './sink.js';

type State = { path: string; written: number; tables: [string, CsvState][] };

/** The first table goes to the file that was named, and each further one to `NAME.TABLE.csv` beside it. */
export class CsvSink implements Sink {
  readonly #path: string;
  readonly #append: boolean;
  readonly #context: SinkContext;
  readonly #files = new Map<string, CsvFile>();
  #written = 0;
  #failure?: unknown;

  constructor({ path, append }: { path: string; append: boolean }, context: SinkContext) {
    this.#path = resolve(path);
    this.#append = append;
    this.#context = context;
    const earlier = context.journal.markOf(context.key)?.state as State | undefined;
    if (earlier?.path === this.#path) {
      this.#written = earlier.written;
      for (const [table, state] of earlier.tables) {
        this.#files.set(table, new CsvFile(state.path, 'a', this.#declared(table), state));
      }
    }
    for (const table of context.tables.keys()) this.#fileOf(table);
  }

  write({ table, values }: Row): void {
    try {
      this.#fileOf(table).write(values);
      this.#written++;
    } catch (error) {
      this.#failure ??= error;
    }
  }

  async checkpoint(): Promise<Mark> {
    if (this.#failure !== undefined) throw this.#failure;
    const written = this.#written;
    const tables = await Promise.all(
      [...this.#files].map(async ([table, file]): Promise<[string, CsvState]> => [table, await file.checkpoint()]),
    );
    const files = tables.flatMap(([, { path, length, lateColumns }]) => (lateColumns ? [] : [{ path, length }]));
    return { files, state: { path: this.#path, written, tables } satisfies State };
  }

  async sync(): Promise<void> {
    await Promise.all([...this.#files.values()].map((file) => file.sync()));
  }

  async committed(mark: Mark): Promise<void> {
    for (const [table, state] of (mark.state as State).tables) this.#files.get(table)?.committed(state);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#files.values()].map((file) => file.close()));
  }

  report(): SinkReport {
    const paths = [...this.#files.values()].map(({ path }) => path);
    return { location: paths.join(', ') || this.#path, written: this.#written };
  }

  #declared(table: string): Iterable<string> {
    return this.#context.tables.get(table)?.keys() ?? [];
  }

  #fileOf(table: string): CsvFile {
    let file = this.#files.get(table);
    if (file === undefined) {
      const path = this.#files.size === 0 ? this.#path : siblingOf(this.#path, table);
      if (this.#append) this.#rewind(path);
      file = new CsvFile(path, this.#append ? 'a' : 'w', this.#declared(table));
      this.#files.set(table, file);
    }
    return file;
  }

  /** No commit knows a file that is opened in mid-run, so its length is noted here, and restored after a crash. */
  #rewind(path: string): void {
    const note = join(this.#context.journal.dir, `csv-${digestOf(path)}`);
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (!existsSync(note)) replaceFile(note, [String(size)]);
    const length = Number(readFileSync(note, 'latin1'));
    if (size > length) truncateSync(path, length);
  }
}

/** Escapes what a file name cannot hold, so that no table leads out of the folder or onto another's file. */
function siblingOf(path: string, table: string): string {
  const label = table.replace(/[\p{Cc}<>:"/\\|?*%]/gu, (character) => `%${Buffer.from(character).toString('hex')}`);
  const extension = extname(path);
  return `${path.slice(0, path.length - extension.length)}.${label}${extension}`;
}
