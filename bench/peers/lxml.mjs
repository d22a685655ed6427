// lxml as a contender, and the comparison of its rows with ours.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { python, versionOf } from '../harness/install.mjs';
import { readRows } from '../harness/ours.mjs';
import { archivedPages } from '../harness/pages.mjs';
import { figure } from '../harness/report.mjs';

const SCRIPT = fileURLToPath(new URL('lxml_extract.py', import.meta.url));

/** It gets the pages with their lengths in bytes, so that it does not pay for decoding a `.pages` file. */
export async function lxml(session, archive, fields, droppedTags = []) {
  const bundle = join(session.folder(), 'pages.bundle');
  for await (const { url, body } of archivedPages(archive)) {
    appendFileSync(bundle, Buffer.concat([Buffer.from(`${body.length} ${url}\n`), body]));
  }
  return {
    name: 'lxml',
    version: versionOf(python(), '-c', 'from lxml import etree; print(etree.__version__)'),
    command: [python(), SCRIPT, bundle, JSON.stringify(fields), ...droppedTags],
    read: readRows,
  };
}

/** lxml does not repair markup as a browser does. Where it differs from us, parse5's tree decides who is right. */
export async function checkSameValues(session, archive, fields, ours, peer) {
  const [ourRows, peerRows] = [ours, peer].map(({ output }) => new Map(output.map((row) => [row.url, row])));
  const [explained, wrong] = [[], []];
  const judged = new Set();
  for await (const { url, body } of archivedPages(archive)) {
    if (judged.has(url)) continue;
    judged.add(url);
    const row = ourRows.get(url);
    const differing = Object.keys(fields).filter((name) => !isDeepStrictEqual(row?.[name], peerRows.get(url)[name]));
    if (differing.length === 0) continue;
    const $ = await browserTree(body);
    for (const name of differing) {
      const right = isDeepStrictEqual(row?.[name], browserValue($, fields[name]));
      const slight = withoutLineBreaks(row?.[name]) === withoutLineBreaks(peerRows.get(url)[name]);
      (right ? explained : wrong).push({ name, url, slight });
    }
  }
  const total = judged.size * Object.keys(fields).length;
  session.note(`${figure(total - explained.length - wrong.length)} of ${figure(total)} values equal lxml's.`);
  if (explained.length > 0) {
    const slight = explained.filter((difference) => difference.slight).length;
    session.note(`In ${described(explained)}, ours are those of parse5, which builds a browser's tree.`);
    if (slight > 0) session.note(`Of these, ${slight} differ only in line breaks: lxml keeps the one after \`<pre>\`.`);
  }
  if (wrong.length > 0) session.check(false, `Ours equal neither lxml's nor parse5's in ${described(wrong)}.`);
}

async function browserTree(body) {
  const { load } = await import('cheerio');
  const $ = load(body.toString(), { scriptingEnabled: false });
  $('script, style, template').remove();
  return $;
}

function browserValue($, { list, texts }) {
  const trimmed = (text) => text.replace(/^[\0- ]+|[\0- ]+$/g, '');
  return list ? texts($).map(trimmed) : trimmed(texts($).join(''));
}

function withoutLineBreaks(value) {
  return String(value).replaceAll('\n', '');
}

function described(differences) {
  const names = differences.map(({ name }) => name);
  const counts = [...new Set(names)].map((name) => `${names.filter((one) => one === name).length} of \`${name}\``);
  return `${counts.join(', ')} (such as ${new URL(differences[0].url).pathname})`;
}
