import { createConnection } from 'mysql2/promise';
import { contest } from '../harness/contest.mjs';
import { ourCommand, ourExtraction, taskFile, US } from '../harness/ours.mjs';
import { archivedUrls, checkCount, writeArchive } from '../harness/pages.mjs';
import { checkSameValues, lxml } from '../peers/lxml.mjs';
import { pageMaker, pagePath, SMALL_PAGES } from '../servers/generated-pages.mjs';
import { startMariadb } from '../servers/mariadb.mjs';
import { docsArchive, realPagesArchive } from './archives.mjs';
import { DOCS_FIELDS, NEWS_FIELDS, toJhql } from './fields.mjs';

const ROW_FIELDS = {
  url: 'context:URL',
  title: 'text://title',
  story: { _type: 'int', value: '//h1', grep: '(\\d+)' },
  body: 'text://main',
};

/** Gives how many times faster than lxml we are, by `cpu` and by `wall` time. */
async function race(session, archive, fields, droppedTags) {
  const rivals = session.options.onlyUs ? [] : [await lxml(session, archive, fields, droppedTags)];
  const [ours, peer] = await contest(session, [ourExtraction(session, archive, toJhql(fields)), ...rivals]);
  checkCount(session, ours, (await archivedUrls(archive)).length, 'rows');
  if (!peer) return {};
  await checkSameValues(session, archive, fields, ours, peer);
  return { cpu: peer.cpu / ours.cpu, wall: peer.wall / ours.wall };
}

/** Gives the distinct stories in the table, and drops it for the next run. */
async function takeStories(database) {
  const connection = await createConnection(database);
  try {
    const [stories] = await connection.query('SELECT story FROM stories GROUP BY story HAVING COUNT(*) = 1');
    await connection.query('DROP TABLE stories');
    return stories;
  } finally {
    await connection.end();
  }
}

export const EXTRACTIONS = {
  extract: {
    title: 'Five XPath fields from the docs archive',
    async run(session) {
      const { cpu, wall } = await race(session, await docsArchive(session), DOCS_FIELDS);
      session.target('speed against lxml, per CPU second', cpu, { atLeast: 2.5 });
      session.target('speed against lxml, in wall time', wall, { atLeast: 4 });
    },
  },
  'extract-real': {
    title: 'Five XPath fields from 3,500 real pages',
    async run(session) {
      const archive = realPagesArchive(session, session.scaled(3500));
      // These fields can hold scripts, which JHQL drops, so lxml must too.
      const { cpu } = await race(session, archive, NEWS_FIELDS, ['script', 'style']);
      session.target('speed against lxml, per CPU second', cpu, { atLeast: 2 });
    },
  },
  mariadb: {
    title: '200,000 rows into MariaDB, a page each',
    async run(session) {
      const pages = session.scaled(200_000);
      const htmlOf = pageMaker({ ...SMALL_PAGES, pages, links: 2, bytes: 512 });
      const archive = writeArchive(session, pages, (n) => ({
        url: `http://example.org${pagePath(n)}`,
        text: htmlOf(n),
      }));
      const database = await startMariadb(session);
      const extract = { rules: [{ table: 'stories', fields: ROW_FIELDS }], sinks: [database] };
      const command = ourCommand('runextract', taskFile(session, { extract }), archive);
      const [ours] = await contest(session, [{ name: US, command, read: () => takeStories(database) }], {
        unit: 'rows',
      });
      checkCount(session, ours, pages, 'rows, once each');
      session.target('rows a second', ours.rate, { atLeast: 20_000, unit: '' });
    },
  },
};
