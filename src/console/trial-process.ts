// The process that trial.ts starts. It takes one order, answers and leaves.
import { obtainPages, webAddressOf } from '../authoring/obtain-page.js';
import { tryPage } from '../authoring/try-page.js';
import { messageOf } from '../errors.js';
import type { TrialAnswer, TrialOrder } from './trial.js';

async function answerTo({ task, url }: TrialOrder): Promise<TrialAnswer> {
  try {
    // Anything but a web address would be read as a file, so it is refused first.
    const [page] = await obtainPages([webAddressOf(url)], { task });
    const trial = await tryPage(task, page);
    // A job's task is in no file that the reader could open.
    for (const verdict of [trial.verdict ?? [], trial.links].flat())
      verdict.reason = verdict.reason.replace(`${task.file}:`, 'line ');
    return { trial };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

process.on('disconnect', () => process.exit(1));
process.once('message', async (order: TrialOrder) => {
  process.send?.(await answerTo(order), undefined, undefined, () => process.exit(0));
});
