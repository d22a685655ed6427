import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { RuleSet } from '../../src/crawl/links/rules.js';
import { convertTask } from '../../src/task/convert.js';
import { loadTask } from '../../src/task/load.js';
import { REFERENCE_DATA } from '../support/installed.js';
import { meaning, parse, problemsOf } from './support.js';

interface Expected {
  refused?: string;
  seeds?: string[];
  maxDepth?: number;
  maxThreads?: number;
  encoding?: string;
  rules: object[];
  probes: { url: string; action: string }[];
  savers?: { class: string }[];
  historyTable?: string;
  bloomFilterInit?: { historyTable: string };
}

const FOLDER = `${REFERENCE_DATA}/tasks`;
const SAVER_TYPES: Record<string, string> = { PageStorePageSaver: 'pages', FileSystemPageSaver: 'files' };
const files = Object.entries<Expected>(JSON.parse(readFileSync(`${FOLDER}/expected.json`, 'utf8')));

// These tasks name real sites. They are only loaded.
describe.each(files.filter(([, { refused }]) => !refused))('%s', (name, expected) => {
  it('means what it should', async () => {
    const { crawl, bloomInit } = await loadTask(`${FOLDER}/${name}`);
    if (expected.bloomFilterInit) {
      const { historyTable, ...sizes } = expected.bloomFilterInit;
      expect(bloomInit).toMatchObject({ ...sizes, history: { tableName: historyTable } });
    }
    expect(crawl?.seeds.map(({ url }) => url)).toEqual(expected.seeds);
    if (!crawl) return;
    const { maxDepth, maxThreads, encoding, rules, savers, historyTable, probes } = expected;
    expect(crawl).toMatchObject({ maxDepth, encoding, rules, ...(maxThreads && { maxThreads }) });
    expect(crawl.history?.tableName).toBe(historyTable);
    if (savers)
      expect(crawl.savers).toEqual(savers.map(({ class: kind, ...rest }) => ({ type: SAVER_TYPES[kind], ...rest })));
    const ruleSet = new RuleSet(crawl.rules);
    const actions = probes.map(({ url }) => ({ url, action: crawl.rules[ruleSet.match(url)]?.action ?? 'AVOID' }));
    expect(actions).toEqual(probes);
  });

  it('converts to an equal task', async () => {
    const converted = await parse(await convertTask(`${FOLDER}/${name}`));
    expect(meaning(converted)).toEqual(meaning(await loadTask(`${FOLDER}/${name}`)));
  });
});

it.each(files.filter(([, { refused }]) => refused))('refuses %s with the cause', async (name, { refused = '' }) => {
  const cause = refused.split(' ').slice(0, 3).join(' ');
  expect(await problemsOf(loadTask(`${FOLDER}/${name}`))).toEqual([expect.stringContaining(cause)]);
});
