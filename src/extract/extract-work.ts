// Applying the rules to an archived page, as work for the pool.
import type { ArchivedPage } from '../archive/page.js';
import type { ProcessorRule } from '../task/extract-task.js';
import { asBuffer, type Step, type Work } from '../workers/work.js';
import { type PackedResult, type PageResult, packResult, unpackResult } from './page-result.js';
import { openRules, type Rules } from './rules.js';

export interface RulesSetup {
  /** With no plugin among them: a plugin may keep state from page to page, so it stays on the main thread. */
  rules: ProcessorRule[];
  timeZone: string | undefined;
}

type PageHead = Omit<ArchivedPage, 'body'>;

export const EXTRACT: Work<RulesSetup, PageHead, PageResult, PackedResult> = {
  name: 'extract',
  handoverMs: 0.005,
  open: async ({ rules, timeZone }) => stepOf(await openRules(rules, timeZone)),
  codec: () => ({ pack: packResult, unpack: (packed, _, { url }) => unpackResult(packed, url) }),
};

export function stepOf(rules: Rules): Step<PageHead, PageResult> {
  // Only a plugin would give a promise.
  return (body, { url, headers, laterPages }) =>
    rules.apply({ url, headers, body, laterPages: laterPages?.map(asBuffer) }) as PageResult;
}
