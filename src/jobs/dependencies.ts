import type { Edge, Job } from './job.js';
import { Refusal } from './refusal.js';

type Dependant = Pick<Job, 'name' | 'after'>;

export const carriesSeeds = (edge: Edge): boolean => edge.links !== undefined || edge.field !== undefined;

/** The edges that lead from `upstream`, each with the job that it leads to. */
export function edgesFrom(upstream: string, jobs: Job[]): { dependant: Job; edge: Edge }[] {
  return jobs.flatMap((dependant) =>
    dependant.after.filter((edge) => edge.job === upstream).map((edge) => ({ dependant, edge })),
  );
}

/** The sites of the jobs that hand seeds to `job`, directly or through others. */
export function sitesFeeding(job: Job, jobs: Job[]): string[] {
  const chain = new Set([job]);
  for (const { after } of chain) {
    const feeders = after.filter(carriesSeeds).map((edge) => edge.job);
    for (const other of jobs) if (feeders.includes(other.name)) chain.add(other);
  }
  chain.delete(job);
  return [...new Set([...chain].flatMap(({ sites }) => sites))];
}

/** Refuses edges to jobs that do not exist, and cycles. `others` has none of either. */
export function checkEdges(job: Dependant, others: Dependant[]): void {
  const edges = new Map([...others, job].map(({ name, after }) => [name, after]));
  for (const [index, { job: upstream }] of job.after.entries()) {
    if (!edges.has(upstream)) throw new Refusal('invalid', `there is no job ${upstream} to run after; add it first`);
    if (job.after.findIndex((edge) => edge.job === upstream) < index) {
      throw new Refusal('invalid', `job ${upstream} is named twice as an upstream; name it once`);
    }
  }
  const visited = new Set<string>();
  const visit = (path: string[]): void => {
    for (const { job: upstream } of edges.get(path[0]) ?? []) {
      if (upstream === job.name) {
        throw new Refusal('cycle', `that would make a cycle of jobs: ${[upstream, ...path].join(' -> ')}`);
      }
      if (visited.has(upstream)) continue;
      visited.add(upstream);
      visit([upstream, ...path]);
    }
  };
  visit([job.name]);
}
