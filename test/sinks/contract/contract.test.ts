// What every sink promises, on real servers. `-t MongoDB` runs it for one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { copyRows } from '../../../src/extract/export/copy-rows.js';
import { storedRowsOf } from '../../../src/extract/export/stored-rows.js';
import { defineTask, type TaskInput } from '../../../src/task/load.js';
import { allOf, TYPED_FIELDS, typedValues } from '../../export/typed-rows.js';
import { upTo } from '../../extract/support.js';
import { runCommand } from '../../support/command.js';
import { scratch } from '../../support/scratch.js';
import { ACCOUNT, pemPath } from '../../support/server.js';
import { startSite } from '../../support/site.js';
import { FIELDS, startNews, watching } from '../../watch/support.js';
import { openSitting, readLines, rowsOf, runSink, type Spec } from '../sitting.js';
import { ARTICLE, article, extractTo, ITEM, list, listOf, page, textsOf } from './archives.js';
import { DESTINATIONS, type Fields, type Place, type Running } from './destinations.js';
import { bringsRowsUpToDate } from './later-runs.js';

const KILLABLE_RUN = fileURLToPath(new URL('../killable-run.mjs', import.meta.url));
const TRUSTING = { NODE_EXTRA_CA_CERTS: pemPath('authority') };
const WATCHED = [{ table: 't', fields: FIELDS }];
const START_MS = 300_000;

const specOf = (sink: Fields) => defineTask({ extract: { sinks: [sink] } } as TaskInput).extract?.sinks[0] as Spec;
const numbered = (count: number) => rowsOf('t', ...upTo(count).map((n) => ({ n, title: `title ${n}` })));
const numbersIn = async (place: Place) => (await place.read()).map(({ n }) => Number(n)).sort((a, b) => a - b);

/** Crawls one page with the real command, and makes sure that no password is printed or stored. */
async function crawlTo({ s3, ...sink }: Fields, env = {}) {
  const site = await startSite({ '/': '<h1>Hello</h1>' });
  const rules = [{ table: 't', fields: { title: 'text://h1' } }];
  const task = {
    s3,
    crawl: { seeds: [`${site.origin}/`], rules: [{ store: '.*' }] },
    extract: { rules, sinks: [sink] },
  };
  const [file, cwd] = [join(scratch({ 't.json': JSON.stringify(task) }), 't.json'), scratch()];
  const { status, stdout, stderr } = await runCommand(
    'runcrawl',
    [file, '--extract', '--log-file', 'run.log', '--log-level', 'debug'],
    { cwd, env },
  );
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = [stdout, stderr, ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name)))].join();
  for (const secret of [ACCOUNT.password, btoa(`${ACCOUNT.user}:${ACCOUNT.password}`).slice(0, 24), '    at '])
    expect(written).not.toContain(secret);
  return { status, stderr, requests: site.requests.length };
}

/** Watches three stories, of which one is then removed and one edited. */
async function watchTwice(settings: Record<string, object>): Promise<void> {
  const site = await startNews(3);
  const { run } = watching(site, settings);
  await run({ extract: true });
  site.remove(1);
  site.texts[2] = 'Corrected.';
  for (const _ of upTo(2)) await run({ extract: true, recheck: true });
}

const stopsAtStart = (words: RegExp) => ({ status: 1, requests: 0, stderr: expect.stringMatching(words) });

for (const destination of DESTINATIONS) {
  const { name, laterRun, has = [] } = destination;
  describe.skipIf(('needs' in destination && !destination.needs) || destination.installed === false)(name, () => {
    let running: Running;
    let places = 0;
    const create = () => running.create(`place${++places}`);
    beforeAll(async () => {
      running = await destination.start();
    }, START_MS);
    afterAll(() => running?.close?.());

    test('values are read back as they were', async () => {
      const place = await create();
      const texts = [
        '新闻 😎',
        `'"\\, ?$1;\n--\t\\N\r\n\\.\n`,
        '007',
        '2024-03-05T06:00:00Z',
        '9007199254740993',
        '长'.repeat(9000),
      ];
      const rows = texts.map((text, n) => ({
        ...{ n: n * 2 ** 40, '标 题': text, price: n / 4, at: new Date(Date.UTC(2024, 2, 5, n)) },
        ...{ tags: ['a', text], about: { name: text, size: n < 3 ? n : 'large' } },
      }));
      await runSink(scratch(), specOf(place.sink), rowsOf('t', ...rows));
      const parsed = (value: unknown) => (typeof value === 'string' ? JSON.parse(value) : value);
      const read = (await place.read()).map(({ n, '标 题': text, price, at, tags, about }) => ({
        ...{ n: Number(n), '标 题': text, price: Number(price), at: new Date(at as string) },
        ...{ tags: parsed(tags), about: parsed(about) },
      }));
      expect(read.sort((a, b) => a.n - b.n)).toEqual(rows);
    });

    if (laterRun !== 'repeats') {
      test('rows that are exported to it twice can be exported from it, each once and with its types', async () => {
        const place = await create();
        const extract = { rules: [{ table: 't', fields: listOf(TYPED_FIELDS) }], sinks: [place.sink] };
        const stored = await storedRowsOf(defineTask({ timeZone: 'Asia/Shanghai', extract } as TaskInput));
        const rows = [...upTo(2100), 7].map((n) => ({ table: 't', values: typedValues(n) }));
        const given = { ...stored, batches: () => Readable.from([rows]) };
        expect(await allOf(stored)).toEqual([]);
        for (const _ of [1, 2]) await copyRows(given, specOf(place.sink), { stateDir: scratch() });
        const inOrder = (list) => list.toSorted((a, b) => a.values.n - b.values.n);
        expect(inOrder(await allOf(stored))).toEqual(inOrder(rows));
      });
    }

    if (laterRun === 'updates') {
      bringsRowsUpToDate(create);

      test('fields whose names the server or JavaScript keeps for itself are exported under those names', async () => {
        const place = await create();
        const fields = Object.fromEntries(['_id', '__proto__'].map((name) => [name, 'text://h1']));
        await extractTo(place.sink, fields, [article(1, 1)]);
        const extract = { rules: [{ table: 't', fields }], sinks: [place.sink] };
        const [{ values }] = await allOf(await storedRowsOf(defineTask({ extract } as TaskInput)));
        expect(JSON.stringify(values)).toBe('{"_id":"title 1","__proto__":"title 1"}');
      });
    }

    if (laterRun === 'replaces') {
      test('a later run replaces the rows', async () => {
        const place = await create();
        await extractTo(place.sink, ARTICLE, [article(1, 1), article(2, 1)]);
        await extractTo(place.sink, ARTICLE, [article(1, 2, 'edited'), article(3, 2)]);
        expect(await textsOf(place, 'title')).toEqual(['edited', 'title 3']);
      });
    }

    if (has.includes('append')) {
      test('with append, earlier rows stay', async () => {
        const place = await create();
        for (const day of [1, 2]) await extractTo({ ...place.sink, append: true }, ARTICLE, [article(1, day)]);
        expect(await textsOf(place, 'views')).toEqual(['1', '2']);
      });
    }

    test('the change feed brings each change once', async () => {
      const place = await create();
      await watchTwice({
        watch: { sinks: [place.sink] },
        extract: { rules: WATCHED, sinks: [join(scratch(), 'rows.jsonl')] },
      });
      const feed = (await place.read('changes')).map(({ change, url }) => `${change} ${String(url).at(-1)}`);
      expect(feed.sort()).toEqual(['changed 2', 'gone 1', 'new 1', 'new 2', 'new 3']);
    });

    if (has.includes('keyColumns')) {
      test.each(['url', 'URL'])(
        "a watched task's table with the key %s holds the present state",
        async (keyColumns) => {
          const place = await create();
          await watchTwice({ extract: { rules: WATCHED, sinks: [{ ...place.sink, keyColumns }] } });
          const states = (await place.read()).map(
            ({ title, text, _gone, _first_seen: seen, _last_changed: changed }) => {
              const age = new Date(changed as string).getTime() - new Date(seen as string).getTime();
              return [title, text === 'Corrected.', _gone, age >= 0].join();
            },
          );
          expect(states.sort()).toEqual(['Story 1,false,1,true', 'Story 2,true,0,true', 'Story 3,false,0,true']);
        },
      );

      test('a row takes the place of the one with exactly its key, from whatever page', async () => {
        const place = await create();
        const fields = { title: 'json:$.title', day: 'json:$.day' };
        for (const day of [1, 2]) {
          const pages = ['AB', 'AB ', 'ab'].map((title, n) =>
            page(`${day}/${n}`, day, JSON.stringify({ title, day: `${day}` })),
          );
          await extractTo({ ...place.sink, keyColumns: ['Title'] }, fields, pages);
        }
        expect(await textsOf(place, 'title, day')).toEqual(['AB  2', 'AB 2', 'ab 2']);
      });

      test("rows with no key, or with that of their page's earlier row, are set aside", async () => {
        const place = await create();
        const pages = [list(1, 'aba'), page('bare', 1, '<li><b>no id</b>')];
        const { written, rejected } = await extractTo({ ...place.sink, keyColumns: ['link'] }, listOf(ITEM), pages);
        expect([written, await textsOf(place, 'link')]).toEqual([2, ['a', 'b']]);
        expect(readLines(rejected?.file)).toMatchObject([
          { reason: expect.stringContaining('same key (link)'), values: { link: 'a' } },
          { reason: expect.stringContaining("'link' has no value"), values: { title: 'no id' } },
        ]);
      });
    }

    if (has.includes('refusals')) {
      test('a row that the destination refuses is set aside, and the others go in', async () => {
        const place = await create();
        const [rows, title] = [numbered(5), (await place.refuseTitle?.()) as string];
        rows[2].values.title = title;
        const { written, rejected } = await runSink(scratch(), specOf(place.sink), rows);
        expect([written, await numbersIn(place)]).toEqual([4, [0, 1, 3, 4]]);
        expect(readLines(rejected?.file)).toMatchObject([rows[2]]);
      });
    }

    test('a batch whose answer was lost is not stored again', async () => {
      const [place, dir] = [await create(), scratch()];
      const { deliver, journal } = await openSitting(dir, specOf(place.sink));
      await deliver(numbered(20));
      await journal.close(false);
      for (const outbox of readdirSync(journal.dir).filter((entry) => entry.startsWith('outbox-'))) {
        const cursor = join(journal.dir, outbox, 'cursor');
        writeFileSync(cursor, readFileSync(cursor, 'latin1').replace(/^\d+/, '0'));
      }
      expect((await runSink(dir, specOf(place.sink), [])).written).toBe(20);
      expect(await numbersIn(place)).toEqual(upTo(20));
    });

    test('after kills of the run, each row is there once', async () => {
      const [place, cwd] = [await create(), scratch()];
      const run = (kill = {}) => {
        const plan = { sinks: [specOf(place.sink)], task: { ignoreParams: [] }, pages: 300, ...kill };
        return once(spawn(process.execPath, [KILLABLE_RUN, JSON.stringify(plan)], { cwd, stdio: 'inherit' }), 'exit');
      };
      for (const [at, killAfterTurns] of [2, 6].entries())
        expect(await run({ killAtPage: 100 * at + 50, killAfterTurns })).toEqual([null, 'SIGKILL']);
      expect(await run()).toEqual([0, null]);
      expect(await numbersIn(place)).toEqual(upTo(300));
    });

    if (!('needs' in destination)) return;

    test('a refused login stops the run at its start', async () => {
      const sink = (await create()).wrongLogin as Fields;
      expect(await crawlTo(sink, TRUSTING)).toMatchObject(stopsAtStart(/127\.0\.0\.1:\d+.*check the /));
    });

    test('TLS is verified', async () => {
      const place = await create();
      const sink = place.overTls as Fields;
      expect(await crawlTo(sink)).toMatchObject(stopsAtStart(/127\.0\.0\.1:\d+.*certificate/));
      expect(await crawlTo(sink, TRUSTING)).toMatchObject({ status: 0 });
      expect(await textsOf(place, 'title')).toEqual(['Hello']);
    });

    test('a killed server stops a new run, and one under way loses nothing', { timeout: START_MS }, async () => {
      const [place, dir, rows] = [await create(), scratch(), numbered(2000)];
      const { sink, deliver, finish } = await openSitting(dir, specOf(place.sink));
      await deliver(rows.slice(0, 100));
      const underWay = deliver(rows.slice(100, 1900)).catch(() => {});
      await running.stop?.();
      for (const row of rows.slice(1900)) sink.write(row);
      const ending = underWay.then(() => finish()).catch((error) => error);
      expect(await crawlTo(place.sink)).toMatchObject(stopsAtStart(/127\.0\.0\.1:\d+.*check that the server is/));
      await running.restart?.();
      // On a slow machine, the run gives up before the server is back.
      const gaveUp = /Nothing is lost/.test((await ending).message);
      expect(gaveUp ? await runSink(dir, specOf(place.sink), []) : await ending).toMatchObject({ written: 2000 });
      expect(await numbersIn(place)).toEqual(upTo(2000));
    });
  });
}
