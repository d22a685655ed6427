import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { jhqlProblems } from '../../src/extract/jhql/compile.js';
import { loadTask } from '../../src/task/load.js';
import { ROOT, runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { links, startSite } from '../support/site.js';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const blocksOf = (page: string) =>
  [...textOf(page).matchAll(/^```(.*)\n([\s\S]*?)^```$/gm)].map(([, tag, code]) => ({ tag, code }));
const proseOf = (page: string) => textOf(page).replace(/^```[\s\S]*?^```$/gm, '');

const CRAWL = { seeds: 'https://example.org/', rules: [{ followStore: '.*' }] };
const EXTRACT = { rules: [{ table: 'pages', processor: 'identity' }] };

/** The places in a task where a fragment may belong. */
const SETTINGS = [
  (fragment) => ({ ...fragment, crawl: { ...CRAWL, ...fragment.crawl }, extract: { ...EXTRACT, ...fragment.extract } }),
  (fragment) => ({ crawl: { ...CRAWL, ...fragment } }),
  (fragment) => ({ crawl: { ...CRAWL, rules: fragment } }),
  (fragment) => ({ extract: { ...EXTRACT, ...fragment } }),
  (fragment) => ({ extract: { rules: fragment } }),
];

/** Loads a task among empty stand-ins for its plugins, with a value for each placeholder. */
function load(name: string, code: string) {
  const modules = [...code.matchAll(/\.\/([\w/-]+\.m?js)/g)].map(([, path]) => [path, '']);
  const define = Object.fromEntries([...code.matchAll(/\$\{(\w+)\}/g)].map(([, variable]) => [variable, 'value']));
  return loadTask(join(scratch({ [name]: code, ...Object.fromEntries(modules) }), name), { define });
}

const helps = new Map();
function helpOf(command: string, subcommands: string[]) {
  const key = [command, ...subcommands].join(' ');
  if (!helps.has(key)) helps.set(key, runCommand(command, [...subcommands, '--help']));
  return helps.get(key);
}

describe.each(PAGES)('%s', (page) => {
  test('has examples that load, and commands whose options exist', async () => {
    for (const { tag, code } of blocksOf(page)) {
      if (tag === 'yaml' || tag === 'xml')
        await expect(load(`task.${tag}`, code), code).resolves.toHaveProperty('name');
      if (tag === 'json jhql') expect(jhqlProblems(JSON.parse(code)), code).toEqual([]);
      if (tag === 'yaml fragment') {
        const attempts = SETTINGS.map((place) => load('task.json', JSON.stringify(place(parseYaml(code)))));
        await expect(Promise.any(attempts), code).resolves.toHaveProperty('name');
      }
      const commands =
        tag === 'sh'
          ? code.matchAll(
              /^(runcrawl|runextract|createbloomfilter|crawlerengine (?:(?:job|archive) )?[a-z-]+) ([^#|\n]*)/gm,
            )
          : [];
      for (const [line, name, rest] of commands) {
        const [command, ...subcommands] = name.split(' ');
        const { stdout } = await helpOf(command, subcommands);
        for (const word of [name, ...(rest.match(/(?<= |^)--[a-z-]+/g) ?? [])]) expect(stdout, line).toContain(word);
      }
    }
  });

  test('links only to pages and headings that exist', () => {
    const broken = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      if (!existsSync(join(ROOT, target))) return true;
      const headings = anchor ? [...proseOf(target).matchAll(/^#+ (.*)/gm)] : [];
      return (
        anchor &&
        !headings.some(
          ([, title]) =>
            title
              .toLowerCase()
              .replace(/[^\w -]/g, '')
              .replaceAll(' ', '-') === anchor,
        )
      );
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test("the README's task and commands give rows", async () => {
  const site = await startSite({
    '/news/': links('1.html', 'page/2'),
    '/news/page/2': links('../2.html'),
    '/news/1.html': '<h1>One</h1>',
    '/news/2.html': '<h1>二</h1>',
  });
  const [, task, commands] = blocksOf('README.md');
  const cwd = scratch({ 'news.yaml': task.code.replace(/https:\/\/example\\?\.org/g, site.origin) });
  let result = {};
  for (const [command, ...args] of commands.code
    .trim()
    .split('\n')
    .map((line) => line.split(' ')))
    result = await runCommand(command, args, { cwd });
  expect(result).toMatchObject({ status: 0, stderr: expect.stringMatching(/2 rows to .*news\.sqlite/) });
});
