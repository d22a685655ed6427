import { existsSync, linkSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect, test } from 'vitest';
import { runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { ARTICLE_RULE, articles, jsonLines, readJsonLines, record, taskFile, upTo } from './support.js';

const runextract = (cwd: string, ...args: string[]) => runCommand('runextract', ['task.json', ...args], { cwd });
const numbersOf = (stdout: string) => jsonLines(stdout).map(({ n }) => n);

test('prints the rows of its source, sums up on stderr, and keeps only its report', async () => {
  const pages = articles(2) + record('http://example.org/bare', '<i>7</i>');
  const cwd = scratch({ 'task.json': taskFile({ source: '${FROM}' }), 'a.pages': pages });
  const { status, stdout, stderr } = await runextract(cwd, '-D', 'FROM=a.pages');
  expect(stdout).toBe('{"title":"标题 0","n":0}\n{"title":"标题 1","n":1}\n{"title":"","n":7}\n');
  expect(stderr).toContain('Extracted 3 rows from 3 pages');
  expect(stderr).toContain('  2 with title  (empty at http://example.org/bare)\n  3 with n\n');
  const kept = readdirSync(join(cwd, '.crawlerengine')).flatMap((dir) => readdirSync(join(cwd, '.crawlerengine', dir)));
  expect([status, kept]).toEqual([0, ['reports']]);
});

test('archives replace the source, and --output the sinks', async () => {
  const cwd = scratch({
    'task.json': taskFile({ source: 'gone.pages', sinks: ['no.jsonl'] }),
    'in/1.pages': articles(1),
    'in/2.pages': articles(1, { first: 1 }),
  });
  expect(await runextract(cwd, 'in', '--output', 'out.sqlite')).toMatchObject({ status: 0, stdout: '' });
  const database = new DatabaseSync(join(cwd, 'out.sqlite'));
  expect(database.prepare('select title, n from news').all()).toEqual(upTo(2).map((n) => ({ title: `标题 ${n}`, n })));
  database.close();
  expect(existsSync(join(cwd, 'no.jsonl'))).toBe(false);
});

test.each([
  ['by the same name', ['in/a.jsonl', '-o', 'in/a.jsonl']],
  ['through its folder', ['in', '-o', './in/a.jsonl']],
  ['through a symbolic link', ['in', '-o', 'soft.csv']],
  ['through a hard link', ['in', '-o', 'hard.sqlite']],
  ["as the task's sink", ['in']],
])('an output that is also an archive %s is refused', async (_, args) => {
  const cwd = scratch({ 'task.json': taskFile({ sinks: ['in/a.jsonl'] }), 'in/a.jsonl': articles(2) });
  const archive = join(cwd, 'in/a.jsonl');
  symlinkSync(archive, join(cwd, 'soft.csv'));
  linkSync(archive, join(cwd, 'hard.sqlite'));
  const { status, stderr } = await runextract(cwd, ...args);
  expect([status, stderr]).toEqual([2, expect.stringContaining('name another output file')]);
  expect(readFileSync(archive, 'utf8')).toBe(articles(2));
  expect(existsSync(join(cwd, '.crawlerengine'))).toBe(false);
});

test('a CSV file has the columns of every rule', async () => {
  const rules = [
    { ...ARTICLE_RULE, pattern: '.*/0' },
    { table: 'news', fields: { title: 'text://h1', author: 'literal:Li' } },
  ];
  const cwd = scratch({ 'task.json': taskFile({ rules }), 'a.pages': articles(2) });
  await runextract(cwd, 'a.pages', '-o', 'out.csv');
  expect(readFileSync(join(cwd, 'out.csv'), 'utf8')).toBe('\ufefftitle,n,author\r\n标题 0,0,\r\n标题 1,,Li\r\n');
});

test("dates follow the task's zone, not the machine's", async () => {
  const rules = [{ fields: { at: { _type: 'date', value: '//p', dateFormat: 'yyyy年MM月dd日HH:mm' } } }];
  const cwd = scratch({
    'task.json': taskFile({ rules }, { timeZone: 'Asia/Shanghai' }),
    'a.pages': record('http://example.org/', '<p>2021年01月26日15:07'),
  });
  const { stdout } = await runCommand('runextract', ['task.json', 'a.pages'], { cwd, env: { TZ: 'America/New_York' } });
  expect(stdout).toBe('{"at":"2021-01-26T07:07:00.000Z"}\n');
});

test('threads give the rows and the summary of one thread', async () => {
  const fields = {
    ...ARTICLE_RULE.fields,
    bold: 'int:count(//b)',
    at: { _type: 'date', value: '//i', dateFormat: 'epochSeconds' },
    none: 'text://h2',
  };
  const cwd = scratch({
    'task.json': taskFile({ rules: [{ pattern: '.*[1-9]', fields }] }),
    'a.pages': articles(1200, { bytes: 10_000 }),
  });
  const [one, three] = await Promise.all(['1', '3'].map((threads) => runextract(cwd, 'a.pages', '--threads', threads)));
  expect(numbersOf(one.stdout)).toEqual(upTo(1200).filter((n) => n % 10 > 0));
  expect(three.stdout).toBe(one.stdout);
  const counts = (stderr: string) => stderr.slice(stderr.indexOf('Rule 1'));
  expect(counts(three.stderr)).toBe(counts(one.stderr));
});

test('a cut-off archive is a warning, and damage further in an error; every whole record is read', async () => {
  const cwd = scratch({
    'task.json': taskFile({}),
    'cut.pages': articles(3).slice(0, -5),
    'damaged.pages': `${articles(1)}URL:http://example.org/x\nContent-Length:oops\n\n<p>\n${articles(1, { first: 1 })}`,
  });
  const [cut, damaged] = await Promise.all([runextract(cwd, 'cut.pages'), runextract(cwd, 'damaged.pages')]);
  expect([cut.status, numbersOf(cut.stdout), damaged.status, numbersOf(damaged.stdout)]).toEqual([
    0,
    [0, 1],
    1,
    [0, 1],
  ]);
  expect(cut.stderr).toMatch(/cut off.*cut\.pages.*\d+/);
  expect(damaged.stderr).toMatch(/Damaged: .*damaged\.pages.*\d+/);
});

test('says why nothing was extracted', async () => {
  const run = async (rule: object) => {
    const cwd = scratch({
      'task.json': taskFile({ rules: [rule] }),
      'a.pages': record('http://example.org/t', '<table><tr><td>1</table>'),
    });
    return (await runextract(cwd, 'a.pages')).stderr;
  };
  expect(await run({ ...ARTICLE_RULE, pattern: 'https://.*' })).toContain(
    '  rule 1: https://.*\n  page: http://example.org/t',
  );
  expect(await run({ fields: { _type: 'list', from: '//table/tr', select: 'text:.' } })).toMatch(
    /found no rows, such as http:\/\/example.org\/t.*write \/\/table\/tbody\/tr/s,
  );
});

test('bad usage exits with 2 and leaves the output alone', async () => {
  const cwd = scratch({ 'task.json': taskFile({}), 'a.pages': articles(1), 'out.jsonl': '{"kept":1}\n' });
  const runs = await Promise.all([
    runextract(cwd),
    runextract(cwd, 'gone.pages', '-o', 'out.jsonl'),
    runextract(cwd, 'a.pages', '-o', 'out.xls'),
  ]);
  expect(runs).toMatchObject(
    ['no source', 'gone.pages', '.csv'].map((text) => ({ status: 2, stderr: expect.stringContaining(text) })),
  );
  expect(readJsonLines(join(cwd, 'out.jsonl'))).toEqual([{ kept: 1 }]);
});
