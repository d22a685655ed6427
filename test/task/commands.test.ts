import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { convertTask } from '../../src/task/convert.js';
import { BEAN_CLASSES } from '../../src/task/formats/spring-classes.js';
import { loadTask } from '../../src/task/load.js';
import { ACTION_OF } from '../../src/task/schema/requests.js';
import { taskWarnings } from '../../src/task/warnings.js';
import { ROOT, runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { like, meaning, parse, SEED, yamlCrawl } from './support.js';

const SAMPLES = `${import.meta.dirname}/samples`;
const run = (args: string[], cwd = SAMPLES) => runCommand('crawlerengine', args, { cwd });

describe('check', () => {
  it('reports on every file, and exits with 2 if one is bad', async () => {
    const dir = scratch({ 'bad.yaml': yamlCrawl('maxDepth: 0'), 'odd.yaml': yamlCrawl('rules: {store: "${A}"}') });
    const { status, stdout, stderr } = await run(['check', '-D', 'A=.*', 'bad.yaml', 'none.yaml', 'odd.yaml'], dir);
    expect([status, stdout]).toEqual([2, 'odd.yaml: ok, 1 warning\n']);
    expect(stderr.trim().split('\n')).toEqual(
      like(/^bad.yaml:3: /, /^cannot read none.yaml/, /^odd.yaml: warning: .*saves nowhere/),
    );
    expect(await run(['check', 'news.yaml'])).toEqual({ status: 0, stdout: 'news.yaml: ok\n', stderr: '' });
  });

  it.each([
    ['{followStore: .*}, {avoid: .*pdf}', /rule 2 .* can never apply: rule 1 /],
    ['{store: .*a}, {follow: .*a}', /rule 2 .* can never apply/],
    ["{follow: 'http://a/.*'}, {store: 'http://a/(b|c)\\d+'}", /rule 2 .* can never apply/],
    ["{store: 'http://a/\\w+.html'}, {follow: 'http://a/index.html'}", /rule 2 .* can never apply/],
    ["{store: '/news/\\d+'}", /must match the whole URL/],
    ["{store: '.*#top'}", /fragment/],
    ['{follow: .*}', /no rule stores/],
    ["{follow: 'http://a/.*'}, {store: 'http://a/b|.*c'}", undefined],
    ["{store: 'http://a/\\d+'}, {follow: 'http://a/.*'}, {avoid: .*z}", undefined],
    ['{avoid: .*/, negative: true}, {store: .*/}', undefined],
  ])('looks at the rules %s', async (rules, warning) => {
    const warnings = taskWarnings(await parse(yamlCrawl('savers: {pages: out}', `rules: [${rules}]`)));
    expect(warnings.map(({ message }) => message)).toEqual(warning ? like(warning) : []);
  });

  it('warns of an avoided seed and of a dead end', async () => {
    const task = await parse(
      `crawl:\n  seeds:\n  - ${SEED}\n  - ${SEED}x\n  maxDepth: 5\n  savers: {files: out}\n  rules: [avoid: .*x, store: .*]`,
    );
    const warnings = taskWarnings(task).map(({ line, message }) => `${line}: ${message}`);
    expect(warnings).toEqual(like(/^4: the seed .*x is avoided by rule 1/, /FOLLOW_STORE, or set followStoredLinks/));
  });
});

describe('explain', () => {
  it('names the rule and its line, and knows what the Bloom file holds', async () => {
    const vectors = `${ROOT}test/fixtures/vectors/bloom`;
    const seen = 'http://example.org/news/7.html';
    const dir = scratch({ 'a.yaml': yamlCrawl(`bloomPath: ${vectors}/filter.bf`, 'rules:', '- store: .*/新闻') });
    const { stdout } = await run(['explain', 'a.yaml', `${SEED}新闻#top`, SEED, `${SEED}b`, seen], dir);
    expect(
      stdout
        .trimEnd()
        .split('\n')
        .map((line) => line.split('\t')),
    ).toEqual([
      ['STORE', `${SEED}新闻#top`, 'rule 1 (a.yaml:5): STORE .*/新闻'],
      ['FOLLOW', SEED, 'a seed that no rule covers'],
      ['AVOID', `${SEED}b`, 'no rule covers it'],
      ['SEEN', seen, expect.stringContaining('filter.bf')],
    ]);
  });

  it('refuses what is not a URL before it prints anything', async () => {
    expect(await run(['explain', 'news.yaml', SEED, 'news/1'])).toMatchObject({ status: 2, stdout: '' });
  });
});

describe('convert', () => {
  it.each(['everything.spring.xml', 'older.xml', 'news.yaml'])('gives a task equal to %s', async (name) => {
    const options = { define: { THREADS: '7' }, file: `${SAMPLES}/other.yaml` };
    const converted = await parse(await convertTask(`${SAMPLES}/${name}`), options);
    expect(meaning(converted)).toEqual(meaning(await loadTask(`${SAMPLES}/${name}`, options)));
  });

  it('keeps placeholders that have no value, and writes short forms', async () => {
    const { stdout } = await run(['convert', `${ROOT}test/rough-web/task.spring.xml`]);
    expect(stdout).toContain('  rules:\n    - followStore: \\Q${START_URL}\\E.*\n  savers:\n    - pages: ${OUT_DIR}\n');
  });
});

describe('schema', () => {
  const published = readFileSync(`${ROOT}docs/task.schema.json`, 'utf8');
  const schema = JSON.parse(published);
  const objects: { properties: object }[] = [schema, ...Object.values(schema.definitions)];
  const names = [...new Set(objects.flatMap(({ properties }) => Object.keys(properties)))];

  it('prints what docs/task.schema.json holds', async () => {
    expect((await run(['schema'])).stdout).toBe(published);
  });

  it('has no property that Spring cannot set', () => {
    const classes = [...BEAN_CLASSES.values()];
    const inSpring = classes.flatMap(({ type, properties }) => [
      type,
      ...[...properties.values()].flatMap((path) => path.split(/[./]/)),
    ]);
    const structural = [
      '$schema',
      'crawl',
      'extract',
      'bloomInit',
      'type',
      'plugin',
      'module',
      'properties',
      ...Object.keys(ACTION_OF),
    ];
    expect(names.filter((name) => !inSpring.includes(name) && !structural.includes(name))).toEqual([]);
  });

  it('has no property or class that docs/tasks.md leaves out', () => {
    const page = readFileSync(`${ROOT}docs/tasks.md`, 'utf8');
    const classNames = [...BEAN_CLASSES.keys()].map((name) => name.replace(/.*\./, ''));
    expect([...names, ...classNames].filter((name) => !page.includes(`${name}\``))).toEqual([]);
  });
});
