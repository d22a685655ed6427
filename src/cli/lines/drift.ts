import type { Drift } from '../../drift/report.js';

export function driftLines(drift: Drift[]): string[] {
  if (drift.length === 0) return [];
  const remedy = drift.every(({ kind }) => kind === 'template')
    ? 'Look at a page with "crawlerengine try". If all is well, run once with --accept-drift.'
    : 'Data is being lost. See why with "crawlerengine try"; "crawlerengine repair" proposes new fields. If the change is as it should be, run once with --accept-drift.';
  // The fields of one redesigned page all name the same samples.
  const lines = drift.flatMap(({ message, samples }, index) => [
    `  ${message.replaceAll('\n', ' ')}`,
    ...(String(samples) === String(drift[index + 1]?.samples) ? [] : samples.map((url) => `    ${url}`)),
  ]);
  return ['Drift: the site has changed since earlier healthy runs.', ...lines, remedy];
}
