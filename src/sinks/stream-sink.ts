import type { Writable } from 'node:stream';
import { fileError } from '../errors.js';
import type { Mark } from '../state/output.js';
import type { Sink } from './sink.js';

/** Prints JSON Lines. A checkpoint waits until the stream has taken them, so a slow reader slows the run. */
export function streamSink(stream: Writable): Sink {
  const location = 'standard output';
  let lines = '';
  let written = 0;
  return {
    write(row): void {
      lines += `${JSON.stringify(row.values)}\n`;
      written++;
    },
    checkpoint(): Promise<Mark> {
      const text = lines;
      lines = '';
      if (text === '') return Promise.resolve({});
      return new Promise((resolve, reject) => {
        stream.write(text, (error) => (error ? reject(fileError('write to', location, error)) : resolve({})));
      });
    },
    sync: async () => {},
    close: async () => {},
    report: () => ({ location, written }),
  };
}
