import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { AppendFile } from '../state/append-file.js';
import { type Fingerprint, newFingerprint } from '../state/fingerprint.js';
import type { Journal } from '../state/journal.js';
import type { Mark, Output } from '../state/output.js';
import { type Bloom, updateBloom } from './bloom-file.js';

/** Saving rewrites the whole file, so it is not done at every commit. */
const SAVE_EVERY_MS = 60_000;

/**
 * Takes a run's fingerprints to the Bloom file. They wait in a log that is part of each commit, and only committed
 * ones go on. Adding one twice is harmless, so a resumed run simply offers the whole log again.
 */
export class BloomOutput implements Output {
  readonly remembers = true;
  private readonly log: AppendFile;
  private committedLength = 0;
  private saved = 0;
  private savedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly path: string,
    private readonly rate: number,
    journal: Journal,
    key: string,
  ) {
    this.log = new AppendFile(join(journal.dir, 'bloom-log'), journal.markOf(key) ? 'a' : 'w');
  }

  add(print: Fingerprint): void {
    const bytes = Buffer.allocUnsafe(8);
    bytes.writeInt32LE(print[0], 0);
    bytes.writeInt32LE(print[1], 4);
    this.log.append(bytes);
  }

  checkpoint(): Promise<Mark> {
    return this.log.checkpoint();
  }

  sync(): Promise<void> {
    return this.log.sync();
  }

  async committed(mark: Mark): Promise<void> {
    this.committedLength = mark.files?.[0].length ?? 0;
    if (performance.now() - this.savedAt > SAVE_EVERY_MS) await this.save();
  }

  async close(): Promise<void> {
    await this.log.close();
    await this.save();
  }

  private async save(): Promise<void> {
    const end = this.committedLength;
    if (end > this.saved) await updateBloom(this.path, { rate: this.rate }, (bloom) => this.addLogged(bloom, end));
    this.saved = end;
    this.savedAt = performance.now();
  }

  private async addLogged({ set }: Bloom, end: number): Promise<boolean> {
    const before = set.count;
    const print = newFingerprint();
    for await (const chunk of createReadStream(this.log.path, { start: this.saved, end: end - 1 })) {
      for (let at = 0; at < chunk.length; at += 8) {
        print[0] = chunk.readInt32LE(at);
        print[1] = chunk.readInt32LE(at + 4);
        set.add(print);
      }
    }
    return set.count > before;
  }
}
