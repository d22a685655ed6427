// Fills the queue through the real command, kills it, and times its return.
import { start } from '../harness/measure.mjs';
import { crawlOf, ourCommand, taskFile } from '../harness/ours.mjs';
import { figure } from '../harness/report.mjs';
import { waitFor } from '../harness/wait.mjs';
import { serveGenerated } from '../servers/generated.mjs';

const LINKS = 5000;
/** Pages without links are slow, so that the queue stays full. */
const LEAF_DELAY_MS = 100;
/** These take a few seconds, in which the last links are committed. */
const LEAVES_BEFORE_KILL = 300;

function loggedProgress(log) {
  const line = log.split('\n').find((text) => text.endsWith('"msg":"progress"}'));
  return line && JSON.parse(line);
}

/** Runs the crawl until `probe(log)` gives something, then kills it. */
async function sitting(session, name, command, dir, probe) {
  const run = start(session, command, dir);
  const found = await waitFor(`the crawl (${name})`, run.child, () => probe(run.log())).catch((error) => {
    throw new Error(`${error.message}:\n${run.log()}`);
  });
  run.kill();
  const usage = await run.ended;
  session.findings.timings.push({ name, runs: 1, ...usage });
  session.target(`peak memory, ${name}`, usage.memory, { atMost: 512, unit: ' MB' });
  return found;
}

export async function fillKillResume(session) {
  const pages = Math.max(session.scaled(10_000_000), 2 * LINKS);
  const hubs = Math.ceil(pages / LINKS);
  const slowLeaves = { delayMs: LEAF_DELAY_MS, firstDelayed: hubs };
  const site = await serveGenerated(session, { shape: 'tree', pages, links: LINKS, bytes: 0, ...slowLeaves });
  const dir = session.folder();
  const command = ourCommand('runcrawl', taskFile(session, { crawl: crawlOf(site) }));
  session.findings.commands.push(`\n# ${session.name}: resumes\ncd ${dir} && ${command.join(' ')}`);

  await sitting(session, 'filling', command, dir, async () => (await site.status()).served > hubs + LEAVES_BEFORE_KILL);
  await site.status({ reset: true });
  const restartedAt = Date.now();
  const { done, queued } = await sitting(session, 'resumed', command, dir, loggedProgress);
  const { firstServedAt } = await site.status();
  session.target('restart to the first request', (firstServedAt - restartedAt) / 1000, { atMost: 10, unit: ' s' });

  // The few in flight are in neither count.
  const whole = Math.abs(pages - done - queued) <= 32;
  session.check(
    whole,
    `After SIGKILL, ${figure(queued)} of ${figure(pages)} URLs were queued and ${figure(done)} done.`,
  );
}
