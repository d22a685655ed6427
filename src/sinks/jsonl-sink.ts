import { resolve } from 'node:path';
import { AppendFile } from '../state/append-file.js';
import type { Mark } from '../state/output.js';
import { endsMidLine } from './read-part.js';
import type { Sink, SinkContext } from './sink.js';

export function openJsonlSink({ path, append }: { path: string; append: boolean }, context: SinkContext): Sink {
  const mark = context.journal.markOf(context.key);
  const resumed = mark?.files?.[0].path === resolve(path);
  const file = new AppendFile(path, append || resumed ? 'a' : 'w');
  let written = resumed ? Number(mark.state) : 0;
  let lines = endsMidLine(file) ? '\n' : '';
  return {
    write(row): void {
      lines += `${JSON.stringify(row.values)}\n`;
      written++;
    },
    async checkpoint(): Promise<Mark> {
      const state = written;
      file.append(lines);
      lines = '';
      return { ...(await file.checkpoint()), state };
    },
    sync: () => file.sync(),
    close: () => file.close(),
    report: () => ({ location: path, written }),
  };
}
