import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCommand } from '../support/command.js';
import { scratch } from '../support/scratch.js';
import { javaRecord } from './support.js';

const FIRST = 'http://example.org/1';
const SECOND = 'http://example.org/新闻';
const HEADERS = 'Content-Type:text/html; charset=GBK\nFetched:2020-01-02T03:04:05Z\nTitle: 早';
const PAGES = javaRecord(`${FIRST}\n${HEADERS}`, '<p>一\r\n</p>') + javaRecord(`${SECOND}\n${HEADERS}`, '😀');

function inFolder(files: Record<string, string>) {
  const cwd = scratch(files);
  return { cwd, archive: (...args: string[]) => runCommand('crawlerengine', ['archive', ...args], { cwd }) };
}

test('list, count and print', async () => {
  const { archive } = inFolder({ 'a.pages': PAGES });
  expect(await archive('list', '.')).toEqual({ status: 0, stdout: `${FIRST}\n${SECOND}\n`, stderr: '' });
  expect((await archive('count', 'a.pages', '--match', '.*/\\d')).stdout).toBe('1\n');
  expect((await archive('print', 'a.pages', FIRST)).stdout).toBe('<p>一\r\n</p>');
  expect(await archive('print', 'a.pages', '--url', `${FIRST}0`)).toMatchObject({ status: 1, stdout: '' });
});

test('converting to WARC and back changes nothing, and verify sees a changed byte', async () => {
  const { archive, cwd } = inFolder({ 'a.pages': PAGES });
  await archive('convert', 'a.pages', 'b.warc.gz');
  await archive('convert', 'b.warc.gz', '-o', 'c.warc');
  expect(await archive('convert', 'c.warc', 'd.pages')).toMatchObject({
    status: 0,
    stderr: 'Wrote 2 pages to d.pages\n',
  });
  expect(readFileSync(join(cwd, 'd.pages'), 'utf8')).toBe(PAGES);
  writeFileSync(join(cwd, 'c.warc'), readFileSync(join(cwd, 'c.warc'), 'utf8').replace('一', '二'));
  expect(await archive('verify', 'b.warc.gz', 'c.warc')).toMatchObject({
    status: 1,
    stdout: 'b.warc.gz: ok, 2 pages in 3 whole records\nc.warc: 1 fault, 1 page in 2 whole records\n',
  });
});

test('truncation is a warning and damage a failure, but verify passes neither', async () => {
  const { archive } = inFolder({ 'cut.pages': PAGES.slice(0, -2), 'bad.pages': `junk\n${PAGES}` });
  const stderr = expect.stringMatching(/^cut.pages: truncated at byte \d+/);
  expect(await archive('count', 'cut.pages')).toEqual({ status: 0, stdout: '1\n', stderr });
  expect(await archive('count', 'bad.pages')).toMatchObject({ status: 1, stdout: '2\n' });
  expect((await archive('verify', 'cut.pages')).status).toBe(1);
});

test('bad usage writes nothing', async () => {
  const { archive, cwd } = inFolder({ 'a.pages': PAGES });
  for (const args of [
    ['a.pages', 'a.pages'],
    ['a.pages', 'b.zip'],
    ['missing', 'b.warc'],
  ]) {
    expect((await archive('convert', ...args)).status).toBe(2);
  }
  expect(readdirSync(cwd)).toEqual(['a.pages']);
});
