// Compares a watched page's rows with those on record, and hands on what that shows.
import type { PageResult } from '../../extract/page-result.js';
import type { PageRecord, Watched } from '../../history/page-record.js';
import { type RowUpdate, rowsBeside } from '../../history/watched-rows.js';
import { isHtml } from '../../http/media-type.js';
import { hostOf } from '../../http/url.js';
import { type RowState, type WatchedRow, withLabels } from '../../sinks/row-state.js';
import type { Sink } from '../../sinks/sink.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { FingerprintSet } from '../../state/fingerprint-set.js';
import type { RunRecords } from '../history/run-records.js';
import type { Download } from '../pages/download.js';
import type { ChangeFeed } from './change-feed.js';
import type { RowNews } from './link-watch.js';
import { LostValues } from './lost-values.js';
import type { KeyedRow, KeyedRows, RowReader } from './page-rows.js';
import {
  type Earlier,
  isEmpty,
  type JudgedRow,
  judgeGone,
  judgeRows,
  type RowContext,
  valuesOf,
} from './row-changes.js';
import type { RowLabels } from './row-labels.js';

const DATE_FIELD = /date|publish|time|日期|时间/i;
/** How many other pages are asked for when a run has read one page alone, and that has lost a value. */
const WITNESSES = 3;

type Signs = Pick<Earlier, 'silent' | 'mayWait'>;

export interface RowWatchParts {
  reader: RowReader;
  labels: RowLabels;
  records: RunRecords;
  feed: ChangeFeed;
  /** The sinks whose tables hold the present state. */
  keyed: Sink[];
  /** Its name. */
  task: string;
}

export interface ComparedRows extends RowNews {
  result?: PageResult;
  state: NonNullable<Watched['rows']>;
  /** Whether the archive and the sinks have the page as it is. */
  unchanged: boolean;
  judged: JudgedRow[];
  /** When the page says that it was written. */
  writtenAt?: number;
}

/** What the end of the run makes of a page's rows that have lost one value. */
export interface Decision {
  judged: JudgedRow[];
  unsure: boolean;
  /** The keys of pages that would settle it. */
  witnesses: string[];
}

export class RowWatch {
  readonly lostValues = new LostValues();
  /** The records lag a second behind, and an item may be on several lists. Its first sighting in a run counts. */
  private readonly judged = new FingerprintSet();
  private readonly print = newFingerprint();

  constructor(private readonly parts: RowWatchParts) {}

  /** Whether a page that is as it was has nothing to add to the records and the sinks. */
  isCurrent({ watched, forgotten }: PageRecord): boolean {
    const { rules, extracts } = this.parts.reader;
    const { rows, goneAt } = watched ?? {};
    return !forgotten && goneAt === undefined && rows?.rules === rules && (rows.extracted || !extracts);
  }

  /** With `storedBefore`, a page that no watch has seen is not new. */
  async compare(
    page: Download,
    key: string,
    record: PageRecord,
    bodyDigest: string,
    storedBefore: boolean,
  ): Promise<ComparedRows> {
    const { reader } = this.parts;
    const before = record.watched?.rows;
    const read = await reader.read(page, key, bodyDigest, before?.digest);
    const unchanged =
      before?.digest === read.digest && (this.isCurrent(record) || (read.isMissed === true && !record.forgotten));
    const sameBody = record.sighting?.digest === bodyDigest && record.watched?.goneAt === undefined;
    const host = hostOf(page.request.url);
    const unsure = record.watched?.unsure === true;
    const html = isHtml(page.mediaType) ? page.text : undefined;
    const signs: Signs = {
      silent: before ? sameBody && before.rules !== undefined && !unsure : storedBefore,
      mayWait: (held, field) => {
        // Where the rule works for the page's other rows, no redesign has come.
        const works = read.rows.some(({ row, cells }) => row.table === held.table && !isEmpty(cells[field]));
        return this.lostValues.sawLoss(host, held, field, works ? undefined : html);
      },
    };
    for (const { row, cells } of read.rows) this.lostValues.sawRow(host, row.table, cells, html);
    const judged = unchanged && !unsure ? [] : await this.judge(read, key, page.fetchedAt, record, signs);
    for (const { source, record: held, sentFrom } of judged) {
      const { row, repeats, hasKey } = source as KeyedRow;
      const known = !record.forgotten && sentFrom !== undefined && (sentFrom === key || (read.isList && hasKey));
      for (const each of [row, ...repeats]) Object.assign(each, { state: stateOf(held) }, known && { known });
    }
    const compared: ComparedRows = {
      result: reader.extracts ? read.result : undefined,
      state: {
        digest: read.digest,
        // A story that came while the rules were broken is still new once they are repaired.
        rules: read.isMissed ? before?.rules : reader.rules,
        extracted: reader.extracts || (unchanged && before.extracted),
      },
      unchanged,
      judged,
      changed: judged.some(({ change }) => change),
      writtenAt: read.isList ? undefined : dateOf(read),
    };
    if (read.isList) {
      compared.freshSince = (run) =>
        judged.filter(({ change, record: { foundIn } }) => change || foundIn > run).map(({ record: { id } }) => id);
    }
    return compared;
  }

  async gone(key: string, at: number): Promise<JudgedRow[]> {
    const store = await this.parts.records.open();
    return this.parts.labels.label(judgeGone(await store.rowsOf(key), this.context(key, at)));
  }

  /** Call it in the stretch that writes the page. */
  write(all: JudgedRow[]): RowUpdate {
    const judged = all.filter(({ record }) => this.judged.add(fingerprint(record.id, this.print)));
    for (const { record, change } of judged) if (change?.change === 'gone') this.restate(record, valuesOf(record));
    return { ...this.report(judged), replaced: all.flatMap(({ replaces }) => replaces ?? []) };
  }

  /** Call it when the run has read its last page. */
  async decide(key: string, rows: JudgedRow[]): Promise<Decision> {
    const decision: Decision = { judged: [], unsure: false, witnesses: [] };
    for (const { record, waiting } of rows) {
      if (waiting === undefined) continue;
      const { table, url } = record;
      const { verdict, movedTo } = this.lostValues.judge(hostOf(url), record, waiting.field);
      const others = verdict === 'alone' ? await rowsBeside((await this.parts.records.open()).database, key) : [];
      const able = others.filter((row) => row.table === table && !row.gone && !isEmpty(row.cells[waiting.field]));
      // Where a site's only page is watched, nothing else will ever tell.
      const isLost = verdict === 'lost' || (verdict === 'alone' && able.length === 0);
      const judged = waiting.judge(isLost);
      decision.judged.push(movedTo ? { ...judged, record: { ...judged.record, movedTo }, same: false } : judged);
      decision.unsure ||= !isLost;
      decision.witnesses.push(...able.slice(0, WITNESSES).map(({ page }) => page));
    }
    await this.parts.labels.label(decision.judged);
    return decision;
  }

  writeDecided({ judged }: Decision): RowUpdate {
    for (const { source, record, change } of judged)
      if (change && source) this.restate(record, withLabels(source.row).values, record.cells === source.cells);
    return this.report(judged);
  }

  private report(judged: JudgedRow[]): RowUpdate {
    const changes = judged.flatMap(({ change }) => change ?? []);
    const { feed } = this.parts;
    const notices = changes.map((change) => [change.id, feed.add(change)]).filter(([, { length }]) => length > 0);
    return {
      host: judged.length > 0 ? hostOf(judged[0].record.url) : '',
      rows: judged.filter(({ same }) => !same).map(({ record }) => record),
      replaced: [],
      changes,
      ...(notices.length > 0 && { notices: Object.fromEntries(notices) }),
    };
  }

  /** Brings one row of the keyed tables up to date, apart from its page. */
  private restate(record: JudgedRow['record'], values: WatchedRow['values'], exact?: boolean): void {
    const { table, url, id, changedAt } = record;
    const row: WatchedRow = { table, url, values, state: stateOf(record), known: true };
    const origin = { page: url, version: `${new Date(changedAt).toISOString()}#${id}`, exact };
    for (const sink of this.parts.keyed) {
      if (sink.writePage) sink.writePage([row], origin);
      else sink.write(row);
    }
  }

  private async judge(
    read: KeyedRows,
    key: string,
    at: number,
    { watched }: PageRecord,
    signs: Signs,
  ): Promise<JudgedRow[]> {
    const store = await this.parts.records.open();
    const byId = await store.rowsWith(read.rows.map(({ id }) => id));
    const isEdited = watched?.rows?.rules !== undefined && watched.rows.rules !== this.parts.reader.rules;
    const underOtherRules = isEdited ? await store.rowsOf(key) : undefined;
    const mayBeEdited = watched?.rows && read.rows.some(({ id, editedKey }) => editedKey && !byId.has(id));
    const onPage = mayBeEdited ? await store.rowsOf(key) : undefined;
    return this.parts.labels.label(
      judgeRows(read.rows, { byId, underOtherRules, onPage, ...signs }, this.context(key, at)),
    );
  }

  private context(page: string, at: number): RowContext {
    return { page, at, run: this.parts.records.run, task: this.parts.task, extracts: this.parts.reader.extracts };
  }
}

function stateOf({ firstSeen, changedAt, gone }: JudgedRow['record']): RowState {
  return { _first_seen: new Date(firstSeen), _last_changed: new Date(changedAt), _gone: gone ? 1 : 0 };
}

function dateOf({ rows: [first] }: KeyedRows): number | undefined {
  const dates = Object.keys(first?.rules ?? {}).map((name) => DATE_FIELD.test(name) && first.row.values[name]);
  return dates.find((value) => value instanceof Date)?.getTime() || undefined;
}
