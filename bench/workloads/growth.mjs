// Each runs a small and a large case, to catch a cost that grows faster than its input.
import { contest } from '../harness/contest.mjs';
import { ourCrawl, ourExtraction } from '../harness/ours.mjs';
import { checkCount, writeArchive } from '../harness/pages.mjs';
import { figure } from '../harness/report.mjs';
import { serveGenerated } from '../servers/generated.mjs';

/** Ten times the work may take about ten times as long. */
const LINEAR = { atMost: 12 };
/** The page is repeated, or start-up would hide its cost. */
const PAGE_COPIES = 20;
const LAST_PARAGRAPHS = '//div//p[last()]';
const BLOCK = `<div><div><p>${'Some words. '.repeat(6)}</p><p>last</p></div></div>\n`;
const NESTING = 20;

/** Rules that every URL must be tried against: half begin with the site's address, and half with `.*`. */
function idleRules(site, count) {
  const origin = new URL(site.seed).origin.replaceAll('.', '\\.');
  return Array.from({ length: count }, (_, n) => ({
    avoid: n % 2 ? `${origin}/section-${n}/archive/\\d+\\.html` : `.*/topic-${n}/.*\\.html`,
  }));
}

/** Crawls a site of each of two `sizes`, the second ten times the first. */
export async function crawlTenfold(session, sizes, unit, siteOf, runs) {
  const sites = await Promise.all(sizes.map((size) => serveGenerated(session, siteOf(size))));
  const contenders = sites.map((site, i) => ourCrawl(session, site, { maxThreads: 32 }, `${figure(sizes[i])} ${unit}`));
  const [small, large] = await contest(session, contenders, { runs });
  checkCount(session, small, sites[0].pages);
  checkCount(session, large, sites[1].pages);
  session.target(`time against a tenth of the ${unit}`, large.wall / small.wall, LINEAR);
}

function bigPageExtraction(session, bytes) {
  const blocks = Math.ceil(bytes / BLOCK.length);
  const text = `<!DOCTYPE html><title>Big</title>${'<div>'.repeat(NESTING)}${BLOCK.repeat(blocks)}`;
  const archive = writeArchive(session, PAGE_COPIES, (n) => ({ url: `http://example.org/${n}`, text }));
  const name = `${PAGE_COPIES} pages of ${figure(bytes / 1e6)} MB`;
  return {
    ...ourExtraction(session, archive, { last: `text:${LAST_PARAGRAPHS}` }, name),
    expected: 'last'.repeat(blocks),
  };
}

export const GROWTH = {
  rules: {
    title: '500 filter rules',
    async run(session) {
      const site = await serveGenerated(session, { pages: session.scaled(50_000) });
      const withRules = (count, name) => {
        const rules = [...idleRules(site, count - 1), { followStore: site.pattern }];
        return ourCrawl(session, site, { maxThreads: 32, rules }, name);
      };
      const [one, many] = await contest(session, [withRules(1, 'one rule'), withRules(500, '500 rules')]);
      checkCount(session, many, site.pages);
      session.target('time against one rule', many.wall / one.wall, { atMost: 2 });
    },
  },
  links: {
    title: 'A page with 50,000 links',
    run(session) {
      const links = session.scaled(5000);
      const siteOf = (count) => ({ shape: 'tree', links: count, pages: count + 1, bytes: 0 });
      return crawlTenfold(session, [links, 10 * links], 'links', siteOf);
    },
  },
  xpath: {
    title: `\`${LAST_PARAGRAPHS}\` on a 5 MB page`,
    async run(session) {
      const contenders = [500_000, 5_000_000].map((bytes) => bigPageExtraction(session, session.scaled(bytes)));
      const results = await contest(session, contenders);
      const right = results.every(
        ({ output }, i) => output.length === PAGE_COPIES && output.every((row) => row.last === contenders[i].expected),
      );
      session.check(right, `${right ? 'Every' : 'Not every'} page gave its last paragraphs.`);
      session.target('CPU time against a tenth of the size', results[1].cpu / results[0].cpu, LINEAR);
    },
  },
};
