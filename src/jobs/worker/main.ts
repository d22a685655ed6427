// The worker process. Its working folder is its job's workspace, and it lasts for one sitting.
import { messageOf } from '../../errors.js';
import type { Outcome } from '../job.js';
import { Heartbeat } from './heartbeat.js';
import { openLink } from './link.js';
import { work } from './work.js';

const link = await openLink();
const heartbeat = new Heartbeat(link);
const outcome = await work(link, heartbeat).catch((error): Outcome => ({ ending: 'failed', reason: messageOf(error) }));
await heartbeat.close();
await link.tell({ type: 'ended', outcome });
process.exit(0);
