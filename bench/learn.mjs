// How often a rule learned from one page of Debian's documentation is right on the other pages of its kind.
// node bench/learn.mjs [--teachers 8] [--further 4] [--pages 400] [--verbose]
// The reference XPaths are model-labelled, and written without regard to what the learner gives.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { learn } from '../dist/authoring/learn/learn.js';
import { spread } from '../dist/authoring/learn/ranking.js';
import { compileJhql } from '../dist/extract/jhql/compile.js';
import { PageView } from '../dist/extract/page-view.js';

const after = (label) => `//section[@id='class-description']/dl/dt[.='${label}']/following-sibling::dd[1]`;

/** A field is its reference XPath, and how it is taught: whole, by its `start`, or by two examples of a `list`. */
export const SITES = [
  {
    name: 'Python library',
    dir: '/usr/share/doc/python3.11/html/library',
    isOfKind: (_, html) => html.includes('<section id="module-'),
    fields: {
      title: { xpath: "substring-before((//div[@role='main']//h1)[1], '¶')" },
      next: { xpath: "//head/link[@rel='next']/@title" },
      previous: { xpath: "//div[@class='sphinxsidebar']//a[@title='previous chapter']" },
      chapter: { xpath: "(//a[@accesskey='U'])[1]" },
      source: { xpath: "(//div[@role='main']//p[strong[1]='Source code:'])[1]/a[1]" },
      nextLink: { xpath: "(//a[@accesskey='N'])[1]/@href", url: true },
    },
  },
  {
    name: 'JDK classes',
    dir: '/usr/share/doc/openjdk-17-doc/api',
    isOfKind: (path) => /\/[A-Z][^/]*$/.test(path) && !/class-use|doc-files/.test(path),
    fields: {
      title: { xpath: '//main/div[1]/h1' },
      package: { xpath: "//main//a[@href='package-summary.html'][../span]" },
      module: { xpath: "//span[@class='module-label-in-type']/../a" },
      description: { xpath: "//section[@id='class-description']/div[@class='block']", start: true },
      since: { xpath: after('Since:') },
      methods: { xpath: "//section[@id='method-detail']/ul/li/section/h3", list: true, unordered: true },
    },
  },
  {
    name: 'PostgreSQL commands',
    dir: '/usr/share/doc/postgresql-doc-15/html',
    isOfKind: (path, html) => /\/sql-[^/]*$/.test(path) && html.includes('class="refentry"'),
    fields: {
      title: { xpath: "//div[@class='navheader']//tr[1]/th" },
      purpose: { xpath: "substring-after(//div[@class='refnamediv']/p, '— ')" },
      synopsis: { xpath: "//div[h2='Synopsis']/pre", start: true },
      next: { xpath: "//div[@class='navfooter']//tr[2]/td[3]" },
      nextLink: { xpath: "//div[@class='navheader']//a[.='Next']/@href", url: true },
      sections: { xpath: "//div[@class='refentry']/div[@class='refsect1']/h2", list: true },
    },
  },
];

const squeeze = (text) =>
  String(text ?? '')
    .replace(/\s+/g, ' ')
    .trim();

function readPages({ dir, isOfKind, fields }, limit) {
  const paths = readdirSync(dir, { recursive: true })
    .filter((name) => name.endsWith('.html'))
    .sort()
    .map((name) => join(dir, name));
  const byName =
    isOfKind.length === 1 ? paths.filter(isOfKind) : paths.filter((path) => isOfKind(path, readFileSync(path, 'utf8')));
  return spread(byName, limit).map((path) => {
    const page = { url: pathToFileURL(path).href, headers: { 'Content-Type': 'text/html' }, body: readFileSync(path) };
    const view = new PageView(page, { stripScripts: true });
    const truth = Object.entries(fields).map(([name, { xpath, list }]) => {
      const texts = view.xpath(xpath);
      return [name, list ? texts.map(squeeze) : squeeze(texts.join(''))];
    });
    return { page, view, truth: Object.fromEntries(truth) };
  });
}

function exampleOf(name, { start, list }, truth) {
  if (list) return { name, values: [...new Set(truth)].slice(0, 2), shape: 'list' };
  return { name, values: [start && truth.length > 80 ? `${truth.slice(0, 80)}...` : truth] };
}

function isRight({ list, unordered, url }, value, truth, page) {
  if (url) return squeeze(value) === (truth && new URL(truth, page.url).href);
  if (!list) return squeeze(value) === truth;
  const ordered = (items) => JSON.stringify(unordered ? items.toSorted() : items);
  return Array.isArray(value) && ordered(value.map(squeeze)) === ordered(truth);
}

/** For each field, the share of the other pages that it is right on, once for each teaching page. */
export function measure(site, { teachers, further, pages: limit }) {
  const pages = readPages(site, limit);
  const fields = Object.entries(site.fields);
  const complete = pages.filter(({ truth }) =>
    fields.every(([name, { list }]) => new Set(truth[name]).size > (list ? 1 : 0)),
  );
  const scores = Object.fromEntries(fields.map(([name]) => [name, { alone: [], helped: [] }]));
  for (const teacher of spread(complete, teachers)) {
    const at = pages.indexOf(teacher);
    const helpers = spread([...pages.slice(at), ...pages.slice(0, at)], further + 1).slice(1);
    for (const [mode, shown] of [
      ['alone', [teacher]],
      ['helped', [teacher, ...helpers]],
    ]) {
      const examples = fields.map(([name, field]) => exampleOf(name, field, teacher.truth[name]));
      const { expression = {} } = learn(
        shown.map(({ page }) => page),
        examples,
      );
      const { evaluate } = compileJhql(expression);
      const unseen = pages
        .filter((page) => !shown.includes(page))
        .map((page) => ({ ...page, row: evaluate(page.view) }));
      for (const [name, field] of fields) {
        const right = unseen.filter(({ row, truth, page }) => isRight(field, row[name], truth[name], page));
        scores[name][mode].push({
          share: right.length / unseen.length,
          teacher: teacher.page.url,
          rule: expression[name],
        });
      }
    }
  }
  return { pages: pages.length, scores };
}

export const meanShare = (runs) => runs.reduce((sum, { share }) => sum + share, 0) / runs.length;

function report(site, options) {
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const cell = (runs) => `${percent(meanShare(runs))} (${percent(Math.min(...runs.map(({ share }) => share)))})`;
  const { pages, scores } = measure(site, options);
  console.log(`\n${site.name}: ${pages} pages, ${options.teachers} teaching pages; mean (worst)`);
  console.log(`${'field'.padEnd(14)}${'one page'.padEnd(20)}with ${options.further} further pages`);
  for (const [name, { alone, helped }] of Object.entries(scores)) {
    console.log(`${name.padEnd(14)}${cell(alone).padEnd(20)}${cell(helped)}`);
    const weak = options.verbose ? [...alone, ...helped].filter(({ share }) => share < 0.95) : [];
    for (const { share, teacher, rule } of weak)
      console.log(`    ${percent(share)} ${teacher.split('/').at(-1)} ${JSON.stringify(rule)}`);
  }
  const all = (mode) => percent(meanShare(Object.values(scores).flatMap((score) => score[mode])));
  console.log(`${'all'.padEnd(14)}${all('alone').padEnd(20)}${all('helped')}`);
}

if (process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  const count = (fallback) => ({ type: 'string', default: fallback });
  const { values } = parseArgs({
    options: { teachers: count('8'), further: count('4'), pages: count('400'), verbose: { type: 'boolean' } },
  });
  const options = {
    ...values,
    teachers: Number(values.teachers),
    further: Number(values.further),
    pages: Number(values.pages),
  };
  for (const site of SITES) {
    if (existsSync(site.dir)) report(site, options);
    else console.log(`\n${site.name}: skipped, as ${site.dir} is not installed`);
  }
}
