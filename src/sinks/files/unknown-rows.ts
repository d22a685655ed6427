// Rows without an entry, such as those of release 1.0 or of a file that was edited, can be judged only by what they hold.
import { IntColumn } from '../../state/column.js';
import { type Fingerprint, fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { FingerprintSet } from '../../state/fingerprint-set.js';
import { isUrl } from '../cells.js';
import type { Encoder } from './row-format.js';
import type { StagedRows } from './staged-rows.js';

/** Tells whether the run has a row too: the very same, or `byUrl` one for the page whose URL comes first in it. */
export function repeatFinder(staged: StagedRows, encoder: Encoder, byUrl: boolean): (row: Buffer) => boolean {
  const [pages, rows, counts, print] = [new FingerprintSet(), new FingerprintSet(), new IntColumn(), newFingerprint()];
  const printOf = (row: Buffer): Fingerprint => fingerprint(encoder.contentOf?.(row) ?? row.toString().trim(), print);
  let offset = 0;
  for (const { page, bytes } of staged.pages()) {
    pages.add(page);
    for (const line of staged.read(offset, bytes).toString().split('\n').slice(0, -1)) {
      const number = rows.find(printOf(encoder.encode(Buffer.from(`${line}\n`)))) || rows.insert(print);
      counts.set(number, counts.get(number) + 1);
    }
    offset += bytes;
  }
  return (row) => {
    const number = rows.find(printOf(row));
    if (counts.get(number) > 0) {
      counts.set(number, counts.get(number) - 1);
      return true;
    }
    const url = byUrl ? encoder.valuesOf(row).find(isUrl) : undefined;
    return url !== undefined && pages.find(fingerprint(url, print)) > 0;
  };
}
