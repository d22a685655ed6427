// What a task's rules make of the pages of two archives.

import type { ArchivedPage } from '../../archive/page.js';
import { readArchives } from '../../archive/read-archives.js';
import type { Damage } from '../../archive/records.js';
import { unlessOverLimit } from '../../errors.js';
import { keyOf } from '../../extract/affected-pages.js';
import { compileJhql } from '../../extract/jhql/compile.js';
import { rowsByRule } from '../../extract/page-result.js';
import { PageView } from '../../extract/page-view.js';
import { openRules } from '../../extract/rules.js';
import type { Value } from '../../sinks/sink.js';
import type { ProcessorRule } from '../../task/extract-task.js';

export interface OldPage {
  /** The index of a rule that handled it. */
  rule: number;
  value: Value;
  /** Kept for the first few pages of each rule. */
  page?: ArchivedPage;
}

export type Pages = AsyncIterable<ArchivedPage> | ArchivedPage[];

export type Reader = (page: ArchivedPage) => Promise<Value>;

const KEPT_OLD_PAGES = 200;

export async function* pagesOf(archive: string, onDamage: (damage: Damage) => void): AsyncGenerator<ArchivedPage> {
  for await (const { pages } of readArchives([archive], { onDamage })) yield* pages;
}

/** A page that does not keep its batch in memory. */
export function copyOf(page: ArchivedPage): ArchivedPage {
  return { ...page, body: Buffer.from(page.body) };
}

/** What one rule gives a page: the value of its JHQL, or else its row or rows. Null when it fails. */
export async function openReader({ processor, table }: ProcessorRule, timeZone: string | undefined): Promise<Reader> {
  if (processor.type !== 'jhql') {
    const rules = await openRules([{ processor, table }], timeZone);
    return async (page) => {
      const rows = (await rules.apply(page)).rows.map(({ values }) => values);
      return rows.length > 1 ? rows : (rows.at(0) ?? null);
    };
  }
  const { evaluate } = compileJhql(processor.expression, { timeZone });
  return async (page) => unlessOverLimit(() => evaluate(new PageView(page, processor))) ?? null;
}

/** By `keyOf`. Of a page that was stored twice, the later counts. */
export async function readOldPages(
  pages: Pages,
  rules: ProcessorRule[],
  timeZone: string | undefined,
): Promise<Map<string, OldPage[]>> {
  const { apply } = await openRules(rules, timeZone);
  const readers = await Promise.all(rules.map((rule) => openReader(rule, timeZone)));
  const counts = rules.map(() => 0);
  const found = new Map<string, OldPage[]>();
  for await (const page of pages) {
    const readings: OldPage[] = [];
    for (const [rule] of rowsByRule(await apply(page))) {
      const value = structuredClone(await readers[rule](page));
      readings.push({ rule, value, page: ++counts[rule] <= KEPT_OLD_PAGES ? copyOf(page) : undefined });
    }
    found.set(keyOf(page), readings);
  }
  return found;
}
