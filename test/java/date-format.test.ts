import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DateFormat } from '../../src/java/date-format.js';

const vectors: { op: string; pattern: string; input: string; date: string; expected: string | null; error?: true }[] =
  JSON.parse(readFileSync(new URL('../fixtures/vectors/simple-date-format.json', import.meta.url), 'utf8'));

const parse = (pattern: string, text: string, zone?: string) =>
  new DateFormat(pattern, zone).parse(text)?.toISOString() ?? null;

test.each(vectors)('$op $pattern as Java does (%#)', ({ op, pattern, input, date, expected, error }) => {
  if (error) expect(() => new DateFormat(pattern)).toThrow(SyntaxError);
  else expect(op === 'parse' ? parse(pattern, input) : new DateFormat(pattern).format(new Date(date))).toBe(expected);
});

test.each([
  ['yyyy年MM月dd日HH:mm', '2021年01月26日15:07', 'Asia/Shanghai', '2021-01-26T07:07:00.000Z'],
  ['yyyy-MM-dd HH:mm', '2021-01-26 15:07', '+08:00', '2021-01-26T07:07:00.000Z'],
  ["yyyy-MM-dd'T'HH:mm:ssX", '2018-09-26T10:00:00Z', 'Asia/Shanghai', '2018-09-26T10:00:00.000Z'],
  ['yyyy-MM-dd HH:mm z', '2022-01-10 09:00 CST', 'Asia/Shanghai', '2022-01-10T01:00:00.000Z'],
  ['yyyy-MM-dd HH:mm z', '2022-07-10 09:00 Pacific Daylight Time', 'UTC', '2022-07-10T16:00:00.000Z'],
  ['yyyy-MM-dd HH:mm', '2021-03-14 02:30', 'America/New_York', '2021-03-14T07:30:00.000Z'],
  ['yyyy-MM-dd HH:mm', '2021-11-07 01:30', 'America/New_York', '2021-11-07T06:30:00.000Z'],
  ['YYYY-ww-u', '2021-01-1', 'UTC', '2020-12-28T00:00:00.000Z'],
  ['yyyy-MM F EEE', '2021-11 4 Thu', 'UTC', '2021-11-25T00:00:00.000Z'],
  ['yyyy-MM-dd', '1500-01-01', 'UTC', '1500-01-10T00:00:00.000Z'],
  ['yyyy-MM-dd', '99999999999999-01-01', 'Asia/Shanghai', null],
])('%s reads %s in %s', (pattern, text, zone, expected) => {
  expect(parse(pattern, text, zone)).toBe(expected);
});

test('zones are written by name and by offset', () => {
  const format = (zone: string) => new DateFormat('HH z|zzzz|Z|XXX', zone).format(new Date('2021-07-01T00:00Z'));
  expect(format('Asia/Shanghai')).toBe('08 CST|China Standard Time|+0800|+08:00');
  expect(format('America/St_Johns')).toBe('21 NDT|Newfoundland Daylight Time|-0230|-02:30');
  expect(format('GMT+5:45')).toBe('05 GMT+05:45|GMT+05:45|+0545|+05:45');
});

test('an unknown zone is refused with a remedy', () => {
  expect(() => new DateFormat('yyyy', 'Asia/Beijing')).toThrow('such as Asia/Shanghai');
});

test('what is formatted is parsed back', () => {
  const dates = fc.date({ min: new Date('1975-01-01'), max: new Date('2200-01-01'), noInvalidDate: true });
  const formats = ['UTC', 'Asia/Shanghai', 'Europe/London', 'Australia/Lord_Howe'].flatMap((zone) =>
    ['yyyyMMddHHmmssSSSZ', 'EEEE d MMM y G h:m:s.S a XXX', 'YYYY w u k m s S XX', 'y D K a m s S Z'].map(
      (pattern) => new DateFormat(pattern, zone),
    ),
  );
  const property = fc.property(dates, fc.constantFrom(...formats), (date, format) => {
    expect(format.parse(format.format(date))).toEqual(date);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
