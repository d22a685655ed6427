// Turns the options of `job add` into the API's description of a job.
import { UsageError } from '../../errors.js';
import type { Edge, Schedule } from '../../jobs/job.js';
import type { DefineOptions } from '../options/common.js';

export interface AddOptions extends DefineOptions {
  name?: string;
  replace?: boolean;
  cron?: string | false;
  timeZone?: string;
  missed?: Schedule['missed'];
  after?: string[] | false;
  with?: string[];
  seedLinks?: string;
  seedField?: string;
  nodes?: string;
}

export function jobBody(task: string, options: AddOptions): object {
  const { define, nodes } = options;
  return {
    task,
    define,
    schedule: scheduleOf(options),
    after: edgesOf(options),
    nodes: nodes && (/^\d+$/.test(nodes) ? Number(nodes) : nodes.split(',').map((node) => node.trim())),
  };
}

function scheduleOf({ cron, timeZone, missed }: AddOptions): Partial<Schedule> | null | undefined {
  if (typeof cron === 'string') return { cron, timeZone, missed };
  if (timeZone ?? missed) throw new UsageError('--time-zone and --missed belong to a schedule; add --cron.');
  return cron === false ? null : undefined;
}

function edgesOf({ after, with: beside, seedLinks: links, seedField: field }: AddOptions): Edge[] | undefined {
  const edges: Edge[] = [
    ...(after || []).map((job) => ({ job, mode: 'serial' as const, links, field })),
    ...(beside ?? []).map((job) => ({ job, mode: 'parallel' as const, links, field })),
  ];
  if (edges.length === 0 && (links ?? field)) {
    throw new UsageError('--seed-links and --seed-field take seeds from an upstream; add --after or --with.');
  }
  return edges.length > 0 || after === false ? edges : undefined;
}
