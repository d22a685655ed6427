import type { JobView } from '../../jobs/queries.js';
export type Job = JobView;
