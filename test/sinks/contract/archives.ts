// Small archives of several days, and their extraction into the table `t`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { extract } from '../../../src/extract/extract.js';
import type { RecordHooks } from '../../../src/extract/hooks.js';
import { defineTask, type TaskInput } from '../../../src/task/load.js';
import { record } from '../../extract/support.js';
import { scratch } from '../../support/scratch.js';
import type { Place } from './destinations.js';

export const ARTICLE = { url: 'context:URL', title: 'text://h1', views: 'text://i' };
export const ITEM = { link: 'text:./@id', title: 'text:./b' };
export const listOf = (select: object, from = '//li') => ({ _type: 'list', from, select });

export const page = (path: string | number, day: number | undefined, body: string) =>
  record(`http://example.org/${path}`, body, day ? { Fetched: new Date(day * 86_400_000).toISOString() } : {});
export const article = (n: number, day: number, title = `title ${n}`) => page(n, day, `<h1>${title}</h1><i>${day}</i>`);
export const list = (day: number | undefined, items: string, tag = 'b') =>
  page('list', day, [...items].map((item) => `<li id=${item}><${tag}>${item}!</${tag}><u>${item}?</u>`).join(''));

export interface Settings {
  keyColumns?: string[];
  pattern?: string;
  name?: string;
  standardFields?: boolean;
  pipelines?: RecordHooks[];
}

export async function extractTo(sink: object, fields: object, pages: string[], settings: Settings = {}) {
  const { keyColumns, pattern, name, standardFields, pipelines } = settings;
  const dir = scratch();
  writeFileSync(join(dir, 'a.pages'), pages.join(''));
  const section = { rules: [{ table: 't', pattern, fields }], sinks: [{ keyColumns, ...sink }], standardFields };
  const task = defineTask(
    JSON.parse(JSON.stringify({ name, timeZone: 'Asia/Shanghai', extract: section })) as TaskInput,
  );
  const { sinks, failed } = await extract(task, { archives: [dir], stateDir: join(scratch(), 'state'), pipelines });
  expect(failed).toEqual({});
  return sinks[0];
}

/** Each row as the text of those `columns`, sorted. */
export async function textsOf(place: Place, columns: string): Promise<string[]> {
  return (await place.read())
    .map((row) =>
      columns
        .split(', ')
        .map((name) => row[name])
        .join(' '),
    )
    .sort();
}
