// A sink for row files. A tabular format gives the first table the named file, and each other `NAME.TABLE.EXT`.
import { join } from 'node:path';
import { isS3Url, locationOf } from '../../http/s3/address.js';
import { sizeOf } from '../../state/file-identity.js';
import type { Mark } from '../../state/output.js';
import { digestOf } from '../../state/state-dir.js';
import type { FileSinkSpec } from '../../task/extract-task.js';
import type { Row, Sink, SinkContext, SinkReport } from '../sink.js';
import { siblingOf } from '../sink-for-file.js';
import { type FileKind, fileKindOf } from './file-kinds.js';
import { takeOverReleasedRun } from './released-run.js';
import type { DestinationFile, RowFileOptions } from './row-file.js';
import type { Coverage, Finishing, RowSource } from './run-facts.js';
import { type FileSinkState, StagedRows, type TableState } from './staged-rows.js';

export async function openFileSink(spec: FileSinkSpec, context: SinkContext): Promise<Sink> {
  const kind = await fileKindOf(spec.type, context);
  if (!isS3Url(spec.path)) return new FileSink(spec, kind, context);
  return new FileSink(spec, (await import('./bucket/bucket-file.js')).inBucket(kind, context), context).prepared();
}

export class FileSink implements Sink, Finishing {
  private readonly files = new Map<string, DestinationFile>();
  private readonly options: RowFileOptions;
  private written = 0;
  private failure?: unknown;
  private finished = false;

  constructor(
    private readonly spec: FileSinkSpec,
    private readonly kind: FileKind,
    private readonly context: SinkContext & { source?: RowSource },
  ) {
    const { journal, key, tables, source = { name: '', variant: '' } } = context;
    const mark = journal.markOf(key);
    const isReleased = mark !== undefined && !(mark.state as Partial<FileSinkState>).staged;
    const earlier =
      isReleased && kind.released
        ? takeOverReleasedRun(mark, kind.released, journal)
        : (mark?.state as FileSinkState | undefined);
    const mode = spec.append ? 'append' : (source.adds ?? 'replace');
    this.options = {
      mode,
      live: spec.append || (spec.live ?? source.live ?? false),
      source,
      runId: journal.runId,
    };
    this.written = earlier?.written ?? 0;
    for (const state of earlier?.staged ?? []) this.open(state);
    for (const table of kind.tabular ? tables.keys() : ['']) this.fileOf(table);
  }

  /** Fails now if a server would not take the rows later. */
  async prepared(): Promise<this> {
    try {
      for (const file of this.files.values()) await file.prepare?.();
      return this;
    } catch (error) {
      await this.close(false);
      throw error;
    }
  }

  write(row: Row): void {
    try {
      this.fileOf(this.kind.tabular ? row.table : '').staged.write(row, this.kind.lineOf(row));
      this.written++;
    } catch (error) {
      this.failure ??= error;
    }
  }

  async checkpoint(): Promise<Mark> {
    if (this.failure !== undefined) throw this.failure;
    const { written } = this;
    const cuts = await Promise.all(
      [...this.files].map(async ([table, { staged, doubtfulFrom }]) => {
        const columns = [...(staged.columns ?? [])];
        const { files, pages } = await staged.checkpoint();
        return { files, state: { table, columns, pages, doubtfulFrom } };
      }),
    );
    const state: FileSinkState = { written, staged: cuts.map((cut) => cut.state) };
    return { files: cuts.flatMap(({ files }) => files), state: state as Mark['state'] };
  }

  async sync(): Promise<void> {
    await Promise.all([...this.files.values()].map(({ staged }) => staged.sync()));
  }

  async publish(mark: Mark): Promise<void> {
    for (const { table, pages = 0 } of (mark.state as FileSinkState).staged) {
      const file = this.fileOf(table);
      file.staged.synced = pages;
      if (this.options.live) await file.publish();
    }
  }

  async finishFiles(coverage: Coverage): Promise<string[]> {
    this.finished = true;
    const files = [...this.files.values()];
    // A run that finds nothing is more often broken than right, unless other nodes found the rows.
    const foundRows = this.written > 0 || coverage.othersFoundRows === true;
    const complete = coverage.complete && foundRows && files.every(({ doubtfulFrom }) => doubtfulFrom === undefined);
    const notes: string[] = [];
    for (const file of files) {
      if (!foundRows && this.options.mode === 'replace' && sizeOf(file.path) > 0)
        notes.push(`${file.path} stays as it was, since this run found no rows.`);
      const kept = await file.finish({ ...coverage, complete });
      notes.push(...(file.notes ?? []));
      if (kept === 0) continue;
      const rows = `${kept.toLocaleString('en-US')} earlier row${kept === 1 ? '' : 's'}`;
      notes.push(`${file.path} keeps ${rows}, since this run could not tell whether their pages are gone.`);
    }
    return notes;
  }

  async pauseFiles(): Promise<void> {
    for (const file of this.files.values()) await file.publishIfNew();
  }

  async close(finished: boolean): Promise<void> {
    try {
      if (finished && !this.finished) await this.finishFiles({ complete: false });
    } finally {
      await Promise.all([...this.files.values()].map(({ staged }) => staged.close()));
    }
  }

  report(): SinkReport {
    const paths = [...this.files.values()].map(({ path }) => (this.kind.tabular ? locationOf(path) : path));
    return { location: paths.join(', ') || locationOf(this.spec.path), written: this.written };
  }

  private fileOf(table: string): DestinationFile {
    return this.files.get(table) ?? this.open({ table, columns: [] });
  }

  private open({ table, columns, pages, doubtfulFrom }: TableState): DestinationFile {
    const { spec, options, context } = this;
    const stem = join(context.journal.dir, `rows-${digestOf([context.key, table])}`);
    const names = this.kind.tabular ? new Set([...columns, ...(context.tables.get(table)?.keys() ?? [])]) : undefined;
    const path = this.files.size === 0 ? spec.path : siblingOf(spec.path, table);
    const staged = new StagedRows(stem, pages !== undefined, options.source.recrawls === true, names);
    try {
      const file = this.kind.open({ path, table, staged, doubtfulFrom }, options);
      this.files.set(table, file);
      return file;
    } catch (error) {
      void staged.close();
      throw error;
    }
  }
}
