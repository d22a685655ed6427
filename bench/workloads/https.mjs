// The docs site as the web serves it: over TLS, and compressed.
import { contest } from '../harness/contest.mjs';
import { asJob } from '../harness/job.mjs';
import { ourCrawl } from '../harness/ours.mjs';
import { checkSamePages } from '../harness/pages.mjs';
import { wget2 } from '../peers/crawlers.mjs';
import { serveDocs } from '../servers/docs.mjs';
import { IN_FLIGHT, race, speedTarget } from './crawls.mjs';
import { DOCS_FIELDS, toJhql } from './fields.mjs';

const FIVE_FIELDS = { rules: [{ table: 'pages', fields: toJhql(DOCS_FIELDS) }] };
const ARTICLE = { rules: [{ table: 'pages', processor: 'article' }] };

function memoryTarget(session, { memory }) {
  session.target('peak memory', memory, { atMost: 350, unit: ' MB' });
}

function againstWget2(title, tls, atLeast, { extract, mainShare } = {}) {
  return {
    title,
    async run(session) {
      const site = await serveDocs(session, { tls });
      const [ours, peer] = await race(session, site, [wget2], { extract });
      speedTarget(session, ours, peer, atLeast);
      memoryTarget(session, ours);
      if (mainShare === undefined) return;
      // With few cores the main thread takes pages too, which more workers would take off it.
      const wider = ourCrawl(session, site, { maxThreads: IN_FLIGHT, extract }, '`--threads 4`');
      wider.command.push('--threads', '4');
      for (const { name, mainCpu, cpu } of [ours, ...(await contest(session, [wider]))])
        session.target(`main thread's share of the CPU, ${name}`, (100 * mainCpu) / cpu, {
          atMost: mainShare,
          unit: '%',
        });
    },
  };
}

/** `settingsOf(site)` gives what differs from the plain command. Both have `extract`. */
function againstPlain(name, settingsOf, { extract, wrap = (contender) => contender } = {}) {
  return {
    title: `HTTP/2 ${name}`,
    async run(session) {
      const site = await serveDocs(session, { tls: 'HTTP/2' });
      const crawl = (settings, label) =>
        ourCrawl(session, site, { maxThreads: IN_FLIGHT, extract, ...settings }, label);
      const rivals = session.options.onlyUs ? [] : [crawl({}, 'the plain command')];
      const [ours, plain] = await contest(session, [wrap(crawl(settingsOf(site), name)), ...rivals]);
      if (plain) checkSamePages(session, ours, plain);
      if (plain) session.target('time against the plain command', ours.wall / plain.wall, { atMost: 1.15 });
      memoryTarget(session, ours);
    },
  };
}

export const HTTPS = {
  h1: againstWget2('HTTP/1.1 over TLS into `.pages`', 'HTTP/1.1', 1),
  h2: againstWget2('HTTP/2 into `.pages`', 'HTTP/2', 1),
  'h2-fields': againstWget2('HTTP/2 with five fields extracted', 'HTTP/2', 0.7, { extract: FIVE_FIELDS }),
  'h2-article': againstWget2('HTTP/2 with `article`', 'HTTP/2', 0.35, { extract: ARTICLE, mainShare: 30 }),
  'h2-job': againstPlain('as a job', () => ({}), { wrap: asJob }),
  'h2-job-fields': againstPlain('as a job, with five fields', () => ({}), { extract: FIVE_FIELDS, wrap: asJob }),
  'h2-depth': againstPlain('with `maxDepth`', () => ({ maxDepth: 50 })),
  'h2-carry': againstPlain('with `carry`', ({ pattern }) => ({
    rules: [{ followStore: pattern, carry: { linkText: 'text:.' } }],
  })),
  'h2-history': againstPlain('with a history', () => ({
    history: { dataSource: 'sqlite:history.sqlite', tableName: 'history' },
  })),
};
