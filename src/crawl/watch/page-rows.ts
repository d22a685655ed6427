// A page's rows as a watch sees them: each with its identity, and with the fields that count.
import { hash } from 'node:crypto';
import { toArchivedPage } from '../../archive/archived-page.js';
import type { ArchivedPage } from '../../archive/page.js';
import { type Extraction, openExtraction } from '../../extract/extraction.js';
import { type PageResult, rowsByRule } from '../../extract/page-result.js';
import { type Cell, encodeRow } from '../../sinks/cells.js';
import { isBlank } from '../../sinks/reconcile.js';
import { keyColumnsOf } from '../../sinks/row-state.js';
import type { Row, Value } from '../../sinks/sink.js';
import { fieldNamed } from '../../sinks/sql-columns.js';
import { digestOf } from '../../state/state-dir.js';
import type { ExtractTask } from '../../task/extract-task.js';
import type { WatchSpec } from '../../task/watch-spec.js';
import { DAY_MS } from '../../time.js';
import type { Download } from '../pages/download.js';
import { pageToExtract } from '../pages/page-to-extract.js';
import type { RunContext } from '../run-context.js';
import { FieldRules } from './field-rules.js';
import { datesIn, relativeDatesOf } from './relative-dates.js';

/** For a task that has no rules of its own. */
const MAIN_TEXT: ExtractTask = {
  rules: [{ table: 'pages', processor: { type: 'article', format: 'text' } }],
  sinks: [],
  pipelines: [],
  standardFields: false,
};
const STANDARD_FIELDS = ['_id', '_collected', '_url', '_referrer'];
const LINK_FIELD = /^(?:url|link|href|链接|网址)$/i;
/** A post's time may be relative today and exact tomorrow, and its position moves when another is deleted. */
const POST_KEY = ['author', 'text'];
const EDITED_POST_KEY = ['author', 'position'];
/** They say where a row stands, and not what it says. */
const PLACE_FIELDS: Record<string, string[] | undefined> = { items: ['position'], thread: ['position', 'title'] };
const MISSES = ['required-field', 'no-rows'];
const RECENT_MS = 62 * DAY_MS;

/** A row stands for its page, is a part of a page that has such a row, as a comment is, or is an item of a list. */
type RowKind = 'page' | 'part' | 'item';

interface Source {
  page: ArchivedPage;
  /** The page's key, which its ignored parameters do not alter. */
  key: string;
  /** The dates that depend on when it was fetched. */
  relative?: Set<number>;
}

export interface KeyedRow {
  id: string;
  row: Row;
  /** The same row where the page shows it again. */
  repeats: Row[];
  /** Whether a key or a link tells it, and not just its values. */
  hasKey: boolean;
  /** Its key holds its text. These fields know it again after an edit. */
  editedKey?: string[];
  cells: Record<string, Cell>;
  /** The fields that count, each with a digest of its rule. */
  rules: Record<string, string>;
}

export interface KeyedRows {
  /** For the sinks, when the run extracts. */
  result?: PageResult;
  rows: KeyedRow[];
  /** Its first rule gives a row for each item of a list. */
  isList: boolean;
  /** A rule suits it, and found nothing or failed. */
  isMissed?: boolean;
  /** Of all that counts. */
  digest: string;
}

export class RowReader {
  /** A digest of all that decides what a page's rows and their identities are. */
  readonly rules: string;
  private readonly fieldRules: FieldRules;
  private readonly ignored: Set<string>;
  private readonly sinkKeys: string[][];

  /** A run without `--extract` judges on the same rows as one with it, and only gives them to no sink. */
  static async open(spec: WatchSpec, context: RunContext, own: Extraction | undefined): Promise<RowReader> {
    const { whole, logger } = context;
    const task = whole.extract ?? MAIN_TEXT;
    const extraction = own ?? (await openExtraction({ ...whole, extract: task }, { logger, sinks: [] }));
    for (const name of unknownFields(spec, task, extraction))
      logger.warn({}, `watch names the field "${name}", which no rule gives. Check its spelling.`);
    return new RowReader(spec, task, extraction, own !== undefined, whole.timeZone);
  }

  private constructor(
    private readonly spec: WatchSpec,
    private readonly task: ExtractTask,
    readonly extraction: Extraction,
    readonly extracts: boolean,
    timeZone: string | undefined,
  ) {
    this.fieldRules = new FieldRules(task, timeZone);
    this.sinkKeys = task.sinks.map(keyColumnsOf).filter(({ length }) => length > 0);
    this.ignored = new Set([...spec.ignore, ...(task.standardFields ? STANDARD_FIELDS : [])]);
    this.rules = digestOf([this.fieldRules.whole, spec.key, spec.ignore, this.sinkKeys]);
  }

  /** `bodyDigest` stands in for the rows of a binary file. `earlier` is the digest that the page had last time. */
  async read(download: Download, key: string, bodyDigest: string, earlier?: string): Promise<KeyedRows> {
    const readable = pageToExtract(download, this.extraction.readsPdfs);
    const page = readable ?? toArchivedPage(download);
    if (readable === undefined) {
      const file = { table: 'files', url: page.url, values: { url: page.url, digest: bodyDigest } };
      const rows = this.task === MAIN_TEXT ? this.keyed([file], { page, key }, -1, 'page') : [];
      return { rows, isList: false, digest: bodyDigest };
    }
    const result = await this.extraction.prepare(page, download.parsed?.rows);
    if (result.failure) return { result, rows: [], isList: false, isMissed: true, digest: '' };
    const read = this.rowsOf(result, { page, key });
    // A second extraction is spared a page that is as it was, and the old pages that make up most of a first run.
    const isRecent = (date: number): boolean => date > download.fetchedAt - RECENT_MS;
    const mayShift = datesIn(read.rows.map(({ row }) => row)).some(
      earlier === undefined && !read.isList ? isRecent : Boolean,
    );
    if (read.digest === earlier || !mayShift) return read;
    return this.rowsOf(result, { page, key, relative: relativeDatesOf(page, result.rows, this.extraction) });
  }

  private rowsOf(result: PageResult, source: Source): KeyedRows {
    let pageKind: RowKind | undefined;
    const rows = rowsByRule(result).flatMap(([rule, given]) => {
      const { single, columns } = this.extraction.rules.shapes[rule];
      // A plugin declares no columns, and does not say whether it gives lists.
      const isList = given.length > 1 || (!single && columns.size > 0);
      const kind = !isList ? 'page' : pageKind === 'page' ? 'part' : 'item';
      pageKind ??= kind;
      return this.keyed(this.task === MAIN_TEXT ? given.map(mainTextOf) : given, source, rule, kind);
    });
    const isList = pageKind === 'item';
    const digest = idOf(
      rows.map(({ id, cells, rules }) => [id, Object.keys(rules).map((name) => [name, cells[name]])]),
    );
    const isMissed = rows.length === 0 && result.skipped.some(({ reason }) => MISSES.includes(reason));
    return { result, rows, isList, isMissed, digest };
  }

  private keyed(rows: Row[], { page, key: pageKey, relative }: Source, rule: number, kind: RowKind): KeyedRow[] {
    const isList = kind !== 'page';
    const { Fetched: fetched, Referer: referer } = page.headers;
    // An item stays itself on the next page of its list, and a page whenever and by whichever link it is fetched.
    const isCircumstance = (value: Value): boolean =>
      value instanceof Date
        ? relative?.has(value.getTime()) === true || value.getTime() === Date.parse(fetched)
        : value === fetched || value === referer || value === page.url;
    const { processor } = this.task.rules[rule] ?? {};
    const type = processor?.type;
    const isPlace = (name: string): boolean => PLACE_FIELDS[type]?.includes(name) === true;
    const countedOf = ({ values }: Row): string[] =>
      Object.keys(values).filter((name) => !this.ignored.has(name) && !isPlace(name) && !isCircumstance(values[name]));
    const contentOf = (row: Row): string =>
      JSON.stringify(
        countedOf(row)
          .sort()
          .map((name) => row.values[name]),
      );
    // A thread may be renamed, as when it is solved. But where its pages are apart, only the title ties them together.
    const threadKey = processor?.type === 'thread' && [processor.joinPages === false ? 'title' : 'url', ...POST_KEY];
    const ownKey = threadKey || (isList ? linkFieldOf(rows, contentOf) : undefined);
    const seen = new Map<string, Map<string, KeyedRow>>();
    return rows.flatMap((row) => {
      const { fields, cells: values } = encodeRow(row);
      const cells = Object.fromEntries(fields.map((name, at) => [name, values[at]]));
      const [counted, content] = [countedOf(row), contentOf(row)];
      const given = this.keyOf(row.table, rule, cells, isList ? page.url : undefined);
      const key = given ?? ownKey?.map((name) => cells[name]);
      const first = idOf([
        row.table,
        key?.map((cell) => (cell === page.url ? [pageKey] : cell)) ?? (isList ? content : pageKey),
        ...(kind === 'part' && !given ? [pageKey] : []),
      ]);
      // A pinned item may be on its page twice. Other rows with one key, and posts that say the same, go by their order.
      const earlier = seen.get(first) ?? new Map<string, KeyedRow>();
      seen.set(first, earlier);
      const original = kind === 'item' && !threadKey ? earlier.get(content) : undefined;
      original?.repeats.push(row);
      if (original) return [];
      const id = earlier.size === 0 ? first : idOf([first, earlier.size]);
      const rules = Object.fromEntries(counted.map((name) => [name, this.fieldRules.of(rule, name)]));
      const editedKey = threadKey && !given ? EDITED_POST_KEY : undefined;
      const keyed = { id, row, repeats: [], hasKey: key !== undefined, editedKey, cells, rules };
      earlier.set(earlier.has(content) ? id : content, keyed);
      return keyed;
    });
  }

  /** The task's key for the table, or else the rule's or a sink's. The address of a list tells none of its items. */
  private keyOf(
    table: string,
    rule: number,
    cells: Record<string, Cell>,
    listUrl: string | undefined,
  ): Cell[] | undefined {
    const { key } = this.spec;
    const own = Array.isArray(key) ? key : Object.hasOwn(key, table) ? key[table] : [];
    const fields = Object.keys(cells);
    for (const names of [own, this.task.rules[rule]?.keyColumns ?? [], ...this.sinkKeys]) {
      const found = names.flatMap((name) => (name in cells ? name : (fieldNamed(name, fields) ?? [])));
      const values = found.map((name) => cells[name]);
      if (found.length === names.length && values.some((value) => !isBlank(value) && value !== listUrl)) return values;
    }
    return undefined;
  }
}

/** Plugins may give fields that nothing declares. */
function unknownFields(
  { key, ignore }: WatchSpec,
  { pipelines }: ExtractTask,
  { rules: { shapes } }: Extraction,
): string[] {
  if (pipelines.length > 0 || shapes.some(({ columns }) => columns.size === 0)) return [];
  const named = [...Object.values(key).flat(), ...ignore];
  return named.filter((name) => !STANDARD_FIELDS.includes(name) && !shapes.some(({ columns }) => columns.has(name)));
}

/** A field that is named like a link, and has another value in each row. */
function linkFieldOf(rows: Row[], contentOf: (row: Row) => string): string[] | undefined {
  const link = Object.keys(rows[0]?.values ?? {}).find((name) => {
    if (!LINK_FIELD.test(name) || rows.some(({ url, values }) => isBlank(values[name]) || values[name] === url))
      return false;
    const distinct = (part: (row: Row) => unknown): number =>
      new Set(rows.map((row) => JSON.stringify(part(row)))).size;
    return distinct(({ values }) => values[name]) === distinct(contentOf);
  });
  return link === undefined ? undefined : [link];
}

function mainTextOf(row: Row): Row {
  const { url, title, content } = row.values;
  return { ...row, values: { url, title, content } };
}

export function idOf(data: unknown): string {
  return hash('sha256', JSON.stringify(data)).slice(0, 32);
}
