import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ArchivedPage } from '../archive/page.js';
import { AppendFile } from '../state/append-file.js';
import { type Fingerprint, fingerprint, newFingerprint } from '../state/fingerprint.js';
import { FingerprintSet } from '../state/fingerprint-set.js';
import type { Journal } from '../state/journal.js';

const KEY = 'extract-seen';

/** Finds the pages that two nodes of one cluster run both stored. Pages with no `Run` header are never repeats. */
export class Repeats {
  private readonly seen = new FingerprintSet();
  private file?: AppendFile;

  constructor(private readonly journal: Journal | undefined) {
    if (!journal?.markOf(KEY)) return;
    this.file = journal.attach(KEY, new AppendFile(join(journal.dir, KEY)));
    const stored = readFileSync(this.file.path);
    for (let at = 0; at < stored.length; at += 8) {
      this.seen.add(Int32Array.of(stored.readInt32LE(at), stored.readInt32LE(at + 4)));
    }
  }

  /** Tells each page apart from those before it. Pass `prints` to `record` when the pages' rows are written. */
  sift(pages: ArchivedPage[]): { firsts: ArchivedPage[]; repeats: ArchivedPage[]; prints: Fingerprint[] } {
    const sifted: ReturnType<Repeats['sift']> = { firsts: [], repeats: [], prints: [] };
    for (const page of pages) {
      const { Run: run, Request: request = '' } = page.headers;
      const print = run === undefined ? undefined : fingerprint(`${run}\n${request}\n${page.url}`, newFingerprint());
      const isRepeat = print !== undefined && !this.seen.add(print);
      (isRepeat ? sifted.repeats : sifted.firsts).push(page);
      if (print && !isRepeat) sifted.prints.push(print);
    }
    return sifted;
  }

  record(prints: Fingerprint[]): void {
    if (!this.journal || prints.length === 0) return;
    this.file ??= this.journal.attach(KEY, new AppendFile(join(this.journal.dir, KEY), 'w'));
    const bytes = Buffer.allocUnsafe(prints.length * 8);
    for (const [index, [low, high]] of prints.entries()) bytes.writeInt32LE(high, bytes.writeInt32LE(low, index * 8));
    this.file.append(bytes);
  }
}
