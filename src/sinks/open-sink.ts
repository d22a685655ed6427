import type { SinkSpec } from '../task/extract-task.js';
import type { PluginSpec } from '../task/task.js';
import type { Sink, SinkContext } from './sink.js';

/** The caller attaches the sink to the journal, under `context.key`. */
export async function openSink(
  spec: Exclude<SinkSpec, PluginSpec | { type: 'stdout' }>,
  context: SinkContext,
): Promise<Sink> {
  switch (spec.type) {
    case 'jsonl':
      return (await import('./jsonl-sink.js')).openJsonlSink(spec, context);
    case 'csv':
      return new (await import('./csv-sink.js')).CsvSink(spec, context);
    case 'sql':
      return (await import('./sql-sink.js')).openSqlSink(spec, context);
    case 'http':
      return (await import('./http-sink.js')).openHttpSink(spec, context);
  }
}
