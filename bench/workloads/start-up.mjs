import { contest } from '../harness/contest.mjs';
import { ourCommand, ourCrawl } from '../harness/ours.mjs';
import { checkCount } from '../harness/pages.mjs';
import { serveGenerated } from '../servers/generated.mjs';

/** Short runs vary more, and cost little. */
const RUNS_FACTOR = 5;

export const START_UP = {
  'start-up': {
    title: 'Start-up',
    async run(session) {
      const site = await serveGenerated(session, { pages: 1 });
      const contenders = [
        { name: '`node -e 0`', command: [process.execPath, '-e', '0'] },
        { name: '`crawlerengine --help`', command: ourCommand('crawlerengine', '--help') },
        { name: '`runcrawl --help`', command: ourCommand('runcrawl', '--help') },
        ourCrawl(session, site, {}, 'a one-page crawl'),
      ];
      const [bare, ...ours] = await contest(session, contenders, { runs: RUNS_FACTOR * session.options.runs });
      const crawl = ours.at(-1);
      checkCount(session, crawl, 1);
      for (const one of ours) {
        session.target(`${one.name} against ${bare.name}`, one.wall / bare.wall, { atMost: one === crawl ? 5 : 2 });
      }
    },
  },
};
