import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { TaskError } from '../../src/errors.js';
import { convertTask } from '../../src/task/convert.js';
import { readJson } from '../../src/task/formats/json.js';
import { readXml } from '../../src/task/formats/xml.js';
import { loadTask } from '../../src/task/load.js';
import { toPlain } from '../../src/task/written.js';
import { scratch } from '../support/scratch.js';
import { beans, crawler, meaning, parse } from './support.js';

const RUNS = { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 80) };
const PIECES = [
  '<',
  '>',
  '"',
  "'",
  '&',
  ':',
  ' ',
  '\n',
  '#',
  '${',
  '}',
  '{',
  '[',
  ']',
  '\\',
  '- ',
  '*',
  '0',
  '1',
  'true',
  '~',
  '新',
  '<!--',
  ']]>',
  '__proto__',
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const escapeXml = (text: string) => text.replace(/[<>&"'\s]/g, (character) => `&#${character.charCodeAt(0)};`);

it('reads JSON as JSON.parse does', () => {
  fc.assert(
    fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
      expect(JSON.stringify(toPlain(readJson(text, { file: 'a', line: 1 })))).toBe(JSON.stringify(JSON.parse(text)));
    }),
    RUNS,
  );
});

it('reads back any escaped XML text, with its line', () => {
  fc.assert(
    fc.property(awkward, fc.nat(5), (text, breaks) => {
      const escaped = escapeXml(text);
      const [child] = readXml(`<a>${'\n'.repeat(breaks)}<b c="${escaped}">${escaped}</b></a>`, 'a').children;
      expect([child.attributes.get('c')?.value, child.text.value, child.place.line]).toEqual([text, text, breaks + 1]);
    }),
    RUNS,
  );
});

it('converts any text to YAML that means the same', async () => {
  const file = `${scratch()}/a.xml`;
  await fc.assert(
    fc.asyncProperty(awkward, async (text) => {
      const value = escapeXml(text.replaceAll('${', () => '$${'));
      writeFileSync(
        file,
        beans(
          crawler('', `<property name="auth"><bean class="bit.crawl.crawler.BasicAuth" p:user="${value}"/></property>`),
        ),
      );
      const task = await loadTask(file);
      expect(task.crawl?.auth).toMatchObject({ user: text });
      expect(meaning(await parse(await convertTask(file)))).toEqual(meaning(task));
    }),
    RUNS,
  );
});

it.each(['everything.spring.xml', 'older.xml', 'news.yaml'])(
  'loads a damaged %s, or says where it is wrong',
  async (name) => {
    const file = `${import.meta.dirname}/samples/${name}`;
    const text = readFileSync(file, 'utf8');
    await fc.assert(
      fc.asyncProperty(fc.noBias(fc.nat(text.length)), fc.nat(12), awkward, async (at, cut, inserted) => {
        const error = await parse(text.slice(0, at) + inserted + text.slice(at + cut), { file }).then(
          () => undefined,
          (thrown) => thrown,
        );
        if (!error) return;
        if (!(error instanceof TaskError)) throw error;
        expect(error.problems.length).toBeGreaterThan(0);
        for (const { line } of error.problems) expect(line).toBeGreaterThan(0);
      }),
      RUNS,
    );
  },
);
