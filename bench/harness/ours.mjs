// CrawlerEngine's commands as contenders.
import { createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { archivedUrls, savedUrls } from './pages.mjs';

export const US = 'CrawlerEngine';

export function ourCommand(name, ...args) {
  return [process.execPath, fileURLToPath(new URL(`../../bin/${name}`, import.meta.url)), ...args];
}

export function taskFile(session, task) {
  const path = join(session.folder(), 'task.json');
  writeFileSync(path, JSON.stringify(task, null, 2));
  return path;
}

/** The settings that crawl `site`. They keep to its servers, since a link that no rule covers is avoided. */
export function crawlOf(site, settings) {
  return { seeds: [site.seed], rules: [{ followStore: site.pattern }], savers: [{ pages: 'out' }], ...settings };
}

export function ourCrawl(session, site, settings, name = US) {
  const crawl = crawlOf(site, settings);
  const urlsIn = (out) => (crawl.savers[0].files ? savedUrls(out) : archivedUrls(out));
  return {
    name,
    command: ourCommand('runcrawl', taskFile(session, { crawl })),
    read: (dir) => urlsIn(join(dir, 'out')),
  };
}

export function ourExtraction(session, archive, fields, name = US) {
  const task = taskFile(session, { extract: { rules: [{ table: 'pages', fields }] } });
  return { name, command: ourCommand('runextract', task, archive, '--output', 'rows.jsonl'), read: readRows };
}

export async function readRows(dir) {
  const rows = [];
  for await (const line of createInterface(createReadStream(join(dir, 'rows.jsonl')))) rows.push(JSON.parse(line));
  return rows;
}
