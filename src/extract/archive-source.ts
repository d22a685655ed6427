// Archives as a source, with a place that still means the same after files have come, gone or grown.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { crc32 } from 'node:zlib';
import type { BucketArchives } from '../archive/bucket-archives.js';
import { type ArchivePosition, readArchives } from '../archive/read-archives.js';
import type { Damage } from '../archive/records.js';
import type { TypeFilter } from '../archive/warc/page.js';
import { WindowPool } from '../archive/window-pool.js';
import { RunError } from '../errors.js';
import { isS3Url } from '../http/s3/address.js';
import type { Logger } from '../logger.js';
import { replaceFile } from '../state/durable.js';
import { readPart } from '../state/file-identity.js';
import type { Journal } from '../state/journal.js';
import { recall, remember } from '../state/remembered.js';
import type { PageBatch, Source } from './source.js';

const KEY = 'extract-archives';
const HEAD_BYTES = 4096;
const USUAL_GZIP_RATIO = 4;
const MAX_LISTED = 100;

/** An archive as it was when the run first saw it. */
interface Planned {
  path: string;
  size: number;
  /** A checksum of its first bytes, or of an object's ETag. */
  head: number;
}

interface Place {
  /** Of the file being read. */
  index: number;
  position?: ArchivePosition;
  damage: string[];
  cutOff: string[];
}

export function openArchiveSource(
  files: string[],
  filters: TypeFilter,
  { journal, logger, remote }: { journal: Journal | undefined; logger: Logger; remote?: BucketArchives },
  pagesAreKept: boolean,
): Source {
  let place = recall<Place>(journal, KEY) ?? { index: 0, damage: [], cutOff: [] };
  const { plan, notes } = planReading(files, place, journal, remote);
  if (journal) remote?.keepCopiesIn(join(journal.dir, 'fetched'));
  remember(journal, KEY, () => place);
  const pool = pagesAreKept ? undefined : new WindowPool();

  async function* batches(): AsyncGenerator<PageBatch> {
    // Reading runs ahead of writing, so each batch carries the place that it leads to.
    let { index, position: from, damage, cutOff } = place;
    const batchOf = (pages: PageBatch['pages'], reached: Place): PageBatch => {
      const recycle = pool?.retire();
      const done = (): void => {
        place = reached;
        recycle?.();
      };
      return { pages, done };
    };
    const onDamage = (found: Damage): void => {
      const { offset, truncated } = found;
      const file = plan[index].path;
      const line = `${file}, at byte ${offset}: ${found.message}`;
      logger[truncated ? 'warn' : 'error']({ file, offset }, line);
      if (truncated) cutOff = listed(cutOff, line);
      else damage = listed(damage, line);
    };
    for (; index < plan.length; index++, from = undefined) {
      const { path } = plan[index];
      const file = isS3Url(path) ? await remote?.fetch(path) : path;
      if (index + 1 < plan.length) void remote?.fetch(plan[index + 1].path);
      if (file === undefined || !existsSync(file)) notes.push(`${path} is gone, and was not read to its end.`);
      else {
        const options = { ...filters, from: from && { ...from, file }, pool, onDamage };
        for await (const { pages, position } of readArchives([file], options))
          yield batchOf(pages, { index, position, damage, cutOff });
      }
      await remote?.drop(path);
      yield batchOf([], { index: index + 1, damage, cutOff });
    }
  }

  return {
    batches: batches(),
    bytes: plan
      .slice(place.index)
      .reduce((sum, { path, size }) => sum + size * (/\.gz$/i.test(path) ? USUAL_GZIP_RATIO : 1), 0),
    report: () => ({
      damage: place.damage,
      notes: [...notes, ...place.cutOff.map((line) => `An archive is cut off; every whole record was read: ${line}`)],
    }),
  };
}

function listed(lines: string[], line: string): string[] {
  return lines.length >= MAX_LISTED || lines.includes(line) ? lines : [...lines, line];
}

/** The files of the interrupted run keep their order, and new ones follow them. */
function planReading(
  files: string[],
  place: Place,
  journal: Journal | undefined,
  remote: BucketArchives | undefined,
): { plan: Planned[]; notes: string[] } {
  const planPath = journal && join(journal.dir, KEY);
  const earlier: Planned[] = planPath && journal.markOf(KEY) ? JSON.parse(readFileSync(planPath, 'utf8')) : [];
  for (const planned of earlier) if (journal && !isS3Url(planned.path)) planned.path = journal.relocate(planned.path);
  const known = new Set(earlier.map(({ path }) => path));
  const present = [...files.map((file) => resolve(file)), ...(remote?.objects.keys() ?? [])];
  const added = [...new Set(present)].filter((path) => !known.has(path));
  const notes = earlier.slice(0, place.index).flatMap((planned) => noteOnChange(planned, remote));
  if (place.position !== undefined) refuseIfReplaced(earlier[place.index], remote);
  if (earlier.length > 0 && added.length > 0)
    notes.push(`New since the interruption, and read last: ${added.join(', ')}`);
  const begun = earlier.slice(0, place.position === undefined ? place.index : place.index + 1);
  const waiting = [...earlier.slice(begun.length).map(({ path }) => path), ...added];
  const plan = [...begun, ...waiting.map((path) => describe(path, remote) ?? { path, size: 0, head: 0 })];
  if (planPath) replaceFile(planPath, [JSON.stringify(plan)]);
  return { plan, notes };
}

function noteOnChange(planned: Planned, remote?: BucketArchives): string[] {
  const { size, head } = describe(planned.path, remote) ?? planned;
  if (size === planned.size && head === planned.head) return [];
  return [`${planned.path} has changed since the interrupted run read it, and was not read again.`];
}

function refuseIfReplaced({ path, size, head }: Planned, remote?: BucketArchives): void {
  const now = describe(path, remote, Math.min(size, HEAD_BYTES));
  // An object that a crawl is still adding to gets a new ETag each time.
  if (!now || (now.size >= size && now.head === head) || (now.size > size && isS3Url(path))) return;
  throw new RunError(
    `${path} is not the file that the interrupted run was reading. Put that file back, or add --fresh to start over.`,
  );
}

/** Undefined if it is gone. */
function describe(path: string, remote: BucketArchives | undefined, headBytes = HEAD_BYTES): Planned | undefined {
  const object = remote?.objects.get(path);
  if (object) return { path, size: object.size, head: crc32(object.etag) };
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && { path, size: stats.size, head: crc32(readPart(path, 0, headBytes)) };
}
