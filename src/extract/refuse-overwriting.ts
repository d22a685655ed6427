import { statSync } from 'node:fs';
import { UsageError } from '../errors.js';
import type { SinkSpec } from '../task/extract-task.js';

/** Opening a sink would empty or spoil the archive before it was read. */
export function refuseOverwriting(archives: string[], sinks: SinkSpec[]): void {
  for (const output of sinks.flatMap(filesOf)) {
    const identity = identityOf(output);
    const archive = identity && archives.find((path) => identityOf(path) === identity);
    if (!archive) continue;
    const which = archive === output ? 'one of the archives' : `the archive ${archive}`;
    throw new UsageError(`cannot write rows to ${output}: it is ${which} being read; name another output file`);
  }
}

function filesOf(sink: SinkSpec): string[] {
  if ('path' in sink) return [sink.path];
  return sink.type === 'sql' && sink.dataSource.type === 'sqlite' ? [sink.dataSource.path] : [];
}

/** The same for every name and link of one file. A path that cannot be looked at is left for its sink to report. */
function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev} ${ino}`;
  } catch {
    return undefined;
  }
}
