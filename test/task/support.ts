import { expect } from 'vitest';
import { TaskError } from '../../src/errors.js';
import { type ParseOptions, parseTask } from '../../src/task/load.js';
import type { Task } from '../../src/task/task.js';

export const SEED = 'https://example.org/';

export const parse = (source: string | Buffer, options: Partial<ParseOptions> = {}) =>
  parseTask(source, { file: 'news.task', env: {}, ...options });

/** The problems that refuse a task, each as `line: message`. */
export async function problemsOf(loading: Promise<unknown>): Promise<string[]> {
  const error = await loading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TaskError);
  return (error as TaskError).problems.map(({ line, message }) => `${line}: ${message}`);
}

/** A task without what depends on where and how it was written. */
export const meaning = (task: Task) =>
  JSON.parse(JSON.stringify(task, (key, value) => (key === 'place' || key === 'file' ? undefined : value)));

/** A Spring file. `body` starts on line 1. */
export const beans = (body: string) => `<beans xmlns:p="http://www.springframework.org/schema/p">${body}</beans>`;

export const crawler = (attributes = '', body = '') =>
  `<bean id="crawler" class="bit.crawl.crawler.Crawler" p:initialUrls="${SEED}" ${attributes}>${body}</bean>`;

/** A YAML crawl. `lines` start on line 3. */
export const yamlCrawl = (...lines: string[]) => ['crawl:', `seeds: ${SEED}`, ...lines].join('\n  ');

export const like = (...patterns: RegExp[]) => patterns.map((pattern) => expect.stringMatching(pattern));
