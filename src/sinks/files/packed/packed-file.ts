// One Parquet or Excel destination. A RowFile merges the rows into its line file, and they are packed from there.
import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileError } from '../../../errors.js';
import { syncFile, syncFolder } from '../../../state/durable.js';
import { siblingOf } from '../../sink-for-file.js';
import { type FileChange, FileIndex, replaceWith } from '../file-index.js';
import { Pace } from '../pace.js';
import { unknownRows } from '../page-entry.js';
import { type DestinationFile, RowFile, type RowFileOptions, writablePathOf } from '../row-file.js';
import type { Coverage } from '../run-facts.js';
import type { StagedRows } from '../staged-rows.js';
import { bytesOf, LineFile, type PackState, stampOf } from './line-file.js';
import type { Packing, PackingContext } from './packing.js';

const PENDING = 'packed-';

export class PackedFile implements DestinationFile {
  readonly notes = new Set<string>();
  private readonly lines: LineFile;
  private readonly rowFile: RowFile;
  private readonly pace = new Pace();

  /** Fails now if the rows could not be written later. */
  constructor(
    readonly path: string,
    readonly staged: StagedRows,
    options: RowFileOptions,
    packing: Packing,
    context: PackingContext,
  ) {
    this.lines = new LineFile(writablePathOf(path, { folder: !packing.editable }), packing, context);
    try {
      packing.filesOf(this.lines.packedPath);
    } catch (error) {
      throw fileError('write', path, error);
    }
    this.rowFile = new RowFile(this.lines.path, staged, options, this.lines.format());
  }

  /** The rows are safe in the line file at once, and packed now and then. */
  async publish(): Promise<void> {
    await this.rowFile.publish();
    if (this.staged.synced > 0) await this.pace.whenDue(() => this.locked((index) => this.pack(index)));
  }

  async publishIfNew(): Promise<void> {
    await this.locked();
    await this.rowFile.publishIfNew();
    if (this.staged.synced > 0) await this.locked((index) => this.pack(index));
  }

  async finish(coverage: Coverage): Promise<number> {
    await this.locked();
    const kept = await this.rowFile.finish(coverage);
    await this.locked((index) => this.pack(index));
    return kept;
  }

  /** Runs `work` once what a killed run began is complete, and what others did to the files is taken in. */
  private locked(work?: (index: FileIndex) => Promise<void>): Promise<void> {
    return FileIndex.use(this.lines.path, async (index) => {
      try {
        await this.movePending();
        await index.reconcile(this.lines.format());
        const state = this.lines.packState();
        if (!this.lines.isIntact(state)) await this.adopt(index, state);
        await work?.(index);
      } catch (error) {
        throw fileError('write', this.path, error);
      }
    });
  }

  /** The files' rows, with no owner, take the place of those that they showed. Rows not yet packed follow them. */
  private adopt(index: FileIndex, state: PackState): Promise<void> {
    const { lines } = this;
    const { packing, packedPath, context } = lines;
    const files = lines.stamps();
    // The lines are newer than such a file, which will be copied before it is replaced.
    const ignoresFiles = Object.keys(files).length === 0 || (state.stale && packing.editable);
    return index.change('replace', async (change) => {
      const found: Buffer[] = [];
      let shown = 0;
      for await (const batch of ignoresFiles ? [] : packing.read(packedPath, context)) {
        shown += batch.length;
        if (packing.editable) for (const line of batch) found.push(bytesOf(line));
      }
      // With the file deleted and no row waiting, it starts afresh.
      if (Object.keys(files).length === 0 && index.head.file.rows <= state.shown) return;
      change.add(bytesOf({ ...state, files, shown, stale: ignoresFiles ? true : undefined }));
      change.addEntry(unknownRows(shown));
      await addAll(change, found);
      await addAll(change, lines.lines(lines.twiceHeld(state)));
      await addEntries(change, index, state.shown);
    });
  }

  private async pack(index: FileIndex): Promise<void> {
    const { lines } = this;
    const { packing, packedPath, context } = lines;
    const state = lines.packState();
    const { rows } = index.head.file;
    const earlier = packing.filesOf(packedPath);
    if (!state.stale && rows === state.shown && earlier.length > 0) return;
    const pending = { name: `${PENDING}${randomUUID()}`, own: state.own };
    const folder = join(dirname(lines.path), pending.name);
    mkdirSync(folder);
    const held = packing.editable || state.shown === 0 ? [] : earlier;
    const { kept, notes } = await packing.write(folder, { held, lines: () => lines.batches() }, context);
    const written = readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
    for (const file of written) await syncFile(file);
    for (const dir of [folder, dirname(folder)]) syncFolder(dir);
    const nameOf = (file: string): string => basename(packing.placeOf(packedPath, basename(file)));
    const files = Object.fromEntries([...kept, ...written].map((file) => [nameOf(file), stampOf(file)]));
    await index.change('replace', async (change) => {
      const own = packing.editable ? stampOf(written[0]) : undefined;
      change.add(bytesOf({ version: state.version, files, shown: rows, own, pending }));
      if (packing.editable) await addAll(change, lines.lines());
      await addEntries(change, index, 0);
    });
    await this.movePending();
    for (const note of notes) this.notes.add(`${this.path} ${note}`);
  }

  private async movePending(): Promise<void> {
    const { packing, packedPath, path } = this.lines;
    const { pending, files } = this.lines.packState();
    const folder = pending && join(dirname(path), pending.name);
    if (folder && existsSync(folder)) {
      for (const name of readdirSync(folder).sort()) {
        const place = packing.placeOf(packedPath, name);
        mkdirSync(dirname(place), { recursive: true });
        if (packing.editable && ![pending.own, files[basename(place)]].includes(stampIfAny(place)))
          await this.keepCopy(place);
        await replaceWith(join(folder, name), place);
      }
      for (const file of packing.filesOf(packedPath)) if (!(basename(file) in files)) rmSync(file);
      syncFolder(dirname(packedPath));
    }
    for (const name of readdirSync(dirname(path)))
      if (name.startsWith(PENDING)) rmSync(join(dirname(path), name), { recursive: true });
  }

  /** Only its values were taken in, and not its formulas, colours or charts. */
  private async keepCopy(file: string): Promise<void> {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.size) return;
    const copy = siblingOf(file, `edited-${stats.mtime.toISOString().slice(0, 19).replace(/\D/g, '-')}`);
    copyFileSync(file, copy);
    await syncFile(copy);
    this.notes.add(`${this.path} was not as CrawlerEngine had left it. That version is kept as ${basename(copy)}.`);
  }
}

function stampIfAny(path: string): string | undefined {
  return existsSync(path) ? stampOf(path) : undefined;
}

async function addAll(change: FileChange, lines: Iterable<Buffer>): Promise<void> {
  for (const line of lines) {
    change.add(line);
    if (change.full) await change.flush();
  }
}

/** The entries of the rows after the first `skipped`. */
async function addEntries(change: FileChange, index: FileIndex, skipped: number): Promise<void> {
  let left = skipped;
  for (const entry of index.entries()) {
    const passed = Math.min(left, entry.rows);
    left -= passed;
    entry.rows -= passed;
    if (entry.rows > 0) change.addEntry(entry);
    if (change.full) await change.flush();
  }
}
