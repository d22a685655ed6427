// Reads, writes and compares sets of pages.
import { closeSync, openSync, readdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readArchives } from '../../dist/archive/read-archives.js';
import { figure } from './report.mjs';

export async function* archivedPages(path) {
  const onDamage = ({ file, message }) => {
    throw new Error(`${file}: ${message}`);
  };
  for await (const { pages } of readArchives([path], { onDamage })) yield* pages;
}

export async function archivedUrls(path) {
  const urls = [];
  for await (const { url } of archivedPages(path)) urls.push(url);
  return urls;
}

/** The URLs of a tree of files whose top folders are hosts, or that stands for `origin`. */
export function savedUrls(dir, origin = 'http:/') {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `${origin}/${relative(dir, join(entry.parentPath, entry.name))}`);
}

/** Writes a `.pages` file of `count` pages, where `pageAt(n)` gives `{url, text}`. */
export function writeArchive(session, count, pageAt) {
  const path = join(session.folder(), 'input.pages');
  const file = openSync(path, 'w');
  for (let n = 0; n < count; n++) {
    const { url, text } = pageAt(n);
    writeFileSync(file, `Content-Length:${text.length}\nURL:${url}\nContent-Type:text/html\n\n${text}`);
  }
  closeSync(file);
  return path;
}

export function checkCount(session, { name, output }, expected, unit = 'pages') {
  session.check(output.length === expected, `${name}: ${figure(output.length)} of ${figure(expected)} ${unit}.`);
}

/** Compares by path, which on these sites tells a page from every other. */
export function checkSamePages(session, ours, peer) {
  const pathsOf = ({ output }) => new Set(output.map((url) => new URL(url).pathname));
  const [ourPaths, peerPaths] = [pathsOf(ours), pathsOf(peer)];
  const faults = [
    ['stored twice by us', ours.output.length - ourPaths.size, []],
    ...[
      ['only ours', [...ourPaths].filter((path) => !peerPaths.has(path))],
      [`only ${peer.name}'s`, [...peerPaths].filter((path) => !ourPaths.has(path))],
    ].map(([fault, paths]) => [fault, paths.length, paths.slice(0, 3)]),
  ].filter(([, count]) => count > 0);
  if (faults.length === 0) return session.check(true, `The same ${figure(ourPaths.size)} pages as ${peer.name}.`);
  for (const [fault, count, examples] of faults) session.check(false, `${count} pages ${fault} ${examples.join(' ')}.`);
}
