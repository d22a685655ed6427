// Gives rows and their changes the names of the queries that they match, and the group of their reposts.
import { groupOf } from '../../history/stories.js';
import { decodeReferences } from '../../html/decode.js';
import { hostOf } from '../../http/url.js';
import type { WatchedRow } from '../../sinks/row-state.js';
import type { Value } from '../../sinks/sink.js';
import type { WatchSpec } from '../../task/watch-spec.js';
import { compileQuery, foldText } from '../../topic/query.js';
import type { RunRecords } from '../history/run-records.js';
import { type JudgedRow, valuesOf } from './row-changes.js';

const INLINE_TAG = /<\/?(?:a|b|i|u|em|strong|span|font|mark)\b[^<>]*>/gi;
const TAG = /<\/?[a-z][^<>]*>/gi;
const ADDRESS = /https?:\/\/[!-~]+/gi;
/** No phrase reaches across it, from one value into the next. */
const BETWEEN_VALUES = '\0';

export class RowLabels {
  private readonly queries: { name: string; fields: string[]; test(folded: string): boolean }[];

  constructor(
    private readonly spec: WatchSpec,
    private readonly records: RunRecords,
  ) {
    this.queries = Object.entries(spec.queries).map(([name, { query, fields }]) => ({
      name,
      fields,
      test: compileQuery(query),
    }));
  }

  async label(judged: JudgedRow[]): Promise<JudgedRow[]> {
    if (this.queries.length === 0 && !this.spec.reposts) return judged;
    for (const { record, change, source } of judged) {
      const values = valuesOf(record);
      // A field that does not count may be a sidebar.
      const texts = wordsOf(Object.keys(record.rules).map((name) => values[name]));
      const labels: WatchedRow['labels'] = {};
      if (this.queries.length > 0) {
        const tags = this.tagsOf(values, texts.join(BETWEEN_VALUES));
        labels._tags = tags.join(', ');
        if (change) change.tags = tags;
      }
      if (this.spec.reposts) {
        const { database } = await this.records.open();
        labels._group = (await groupOf(database, record.id, hostOf(record.url), texts.join(' '))) ?? null;
        if (change) change.group = labels._group;
      }
      if (source) Object.assign(source.row, { labels });
    }
    return judged;
  }

  private tagsOf(values: Record<string, Value>, whole: string): string[] {
    const textOf = (fields: string[]): string =>
      fields.length === 0 ? whole : foldText(fields.flatMap((name) => textsOf(values[name])).join(BETWEEN_VALUES));
    return this.queries.filter(({ fields, test }) => test(textOf(fields))).map(({ name }) => name);
  }
}

/** Folded, and without addresses, which are no words of the story. */
function wordsOf(values: Value[]): string[] {
  return values.flatMap(textsOf).map((text) => foldText(text).replace(ADDRESS, ' '));
}

/** What a query that names no fields is tested on. */
export const searchedText = (values: Value[]): string => wordsOf(values).join(BETWEEN_VALUES);

/** The texts and numbers in a value, without markup. */
export function textsOf(value: Value | undefined): string[] {
  if (typeof value === 'number') return [String(value)];
  if (typeof value !== 'string') return value && typeof value === 'object' ? Object.values(value).flatMap(textsOf) : [];
  const plain = value.replace(INLINE_TAG, '').replace(TAG, '\n');
  return [plain === value ? value : decodeReferences(plain)];
}
