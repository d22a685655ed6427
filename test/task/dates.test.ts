import { expect, it } from 'vitest';
import { like, parse, problemsOf } from './support.js';

// Already 1 March in Shanghai.
const now = new Date('2024-02-29T20:00:00Z');
const RULES = [{ store: 'a/#aimStoreFormat#' }, { follow: 'plain' }, { follow: 'b/#aimFollowFormat#' }];

function load(marks: string[], timeFormat: object, { timeZone = 'UTC', rules = RULES as object[], ...more } = {}) {
  const seeds = marks.map((mark) => `http://example.org/${mark}`);
  const crawl = { seeds, rules, timeFormat: { aimStoreFormat: 'yyyy_MM/dd', ...timeFormat }, ...more };
  return parse(JSON.stringify({ timeZone, crawl }), { now, define: { DAY: '2023-12-31' } });
}

async function expand(...args: Parameters<typeof load>) {
  const { crawl } = await load(...args);
  return [
    crawl?.seeds.map(({ url }) => new URL(url).pathname.slice(1)),
    ...(crawl?.rules ?? []).map((rule) => rule.patterns),
  ];
}

it("puts the seeds' dates into the rules", async () => {
  expect(await expand(['#20140114#', 'home#top', '#${DAY}#'], { begin: 0, end: 0 })).toEqual([
    ['20140114', 'home', '20231231'],
    ['a/2014_01/14', 'a/2023_12/31'],
    ['plain'],
    ['b/20140114', 'b/20231231'],
  ]);
});

it.each([
  [20231231, 20240101, ['20231231', '20240101']],
  [20240228, 'today', ['20240228', '20240229']],
  [20230228, 20230301, ['20230228', '20230301']],
  [20240309, 20240311, ['20240309', '20240310', '20240311']],
  [9, 11, ['9', '10', '11']],
])('counts from %s to %s', async (begin, end, steps) => {
  const [seeds, , plain, followed] = await expand(['#1#', 'home'], { begin, end }, { timeZone: 'America/New_York' });
  expect([seeds, plain, followed]).toEqual([[...steps, 'home'], ['plain'], steps.map((step) => `b/${step}`)]);
});

it("takes today and yesterday in the task's zone", async () => {
  const options = { timeZone: 'Asia/Shanghai', rules: [{ store: '#today#' }], modifiedSince: 'yesterday' };
  const args: Parameters<typeof load> = [['#today#', '#yesterday#'], { standard: 'yyyy/M/d' }, options];
  expect(await expand(...args)).toEqual([['2024/3/1', '2024/2/29'], ['2024/3/1']]);
  expect((await load(...args)).crawl?.modifiedSince).toBe('2024-02-28T16:00:00.000Z');
});

it.each([
  [['#20140231#'], {}, [/neither a date nor a page number/]],
  [['#1#'], { begin: 20240302, end: 20240301 }, [/swap them/]],
  [['#1#'], { begin: 1, end: 20240301 }, [/both be dates/]],
  [['#1#'], { begin: 1, end: 999999 }, [/split the task/]],
  [['#1#'], { begin: '${FROM}', end: 5 }, [/FROM.* has no value/]],
  [['home'], {}, [/#aimStoreFormat# has no date/, /#aimFollowFormat# has no date/]],
])('refuses %j with %j', async (marks, timeFormat, problems) => {
  expect(await problemsOf(load(marks, timeFormat))).toEqual(like(...problems));
});
