import { readFileSync } from 'node:fs';
import type { ArchivedPage } from '../../src/archive/page.js';
import { compileJhql } from '../../src/extract/jhql/compile.js';
import { PageView } from '../../src/extract/page-view.js';
import type { Json } from '../../src/json.js';

export const URL_OF_PAGE = 'http://example.org/a/page.html';

export function pageOf(body: string, headers: Record<string, string> = {}): ArchivedPage {
  const url = headers.URL ?? URL_OF_PAGE;
  return { url, headers: { URL: url, ...headers }, body: Buffer.from(body) };
}

/** What `expression` gives on `body`, as it would be printed. */
export function evaluate(expression: Json, body: string, headers = {}, timeZone?: string): Json {
  const page = new PageView(pageOf(body, headers), { stripScripts: true });
  return JSON.parse(JSON.stringify(compileJhql(expression, { timeZone }).evaluate(page)));
}

/** One record of a `.pages` file. */
export function record(url: string, body: string, headers: Record<string, string> = {}): string {
  const lines = Object.entries({ URL: url, ...headers, 'Content-Length': body.length });
  return `${lines.map(([name, value]) => `${name}:${value}\n`).join('')}\n${body}`;
}

/** `count` articles, numbered from `first`, each about `bytes` long. */
export function articles(count: number, { first = 0, bytes = 0, headers = {} } = {}): string {
  const filler = `<p>字 <b>${'text '.repeat(97)}</b></p>`.repeat(bytes / 500);
  return Array.from({ length: count }, (_, index) =>
    record(
      `http://example.org/n/${first + index}`,
      `<h1>标题 ${first + index}</h1><i>${first + index}</i>${filler}`,
      headers,
    ),
  ).join('');
}

export const ARTICLE_RULE = { table: 'news', fields: { title: 'text://h1', n: 'int://i' } };

export function taskFile(extract: object, more = {}): string {
  return JSON.stringify({ ...more, extract: { rules: [ARTICLE_RULE], ...extract } });
}

export function jsonLines(text: string): Record<string, Json>[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export const readJsonLines = (path: string): Record<string, Json>[] => jsonLines(readFileSync(path, 'utf8'));

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index);
