import { createWriteStream, mkdirSync, rm, type WriteStream } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { fileError } from '../errors.js';

/** A temporary file that takes a body as it arrives. */
export class Spool {
  readonly path: string;
  private readonly stream: WriteStream;

  /** `onDrain` is called when `write` may be called again after it has returned false. */
  constructor(dir: string, onDrain: () => void, onFailure: (error: Error) => void) {
    this.path = join(dir, `${crypto.randomUUID()}.body`);
    try {
      mkdirSync(dir, { recursive: true });
    } catch (error) {
      throw fileError('create', dir, error);
    }
    this.stream = createWriteStream(this.path, { highWaterMark: 1024 * 1024 })
      .on('drain', onDrain)
      .on('error', (error) => onFailure(fileError('write', this.path, error)));
  }

  write(chunk: Buffer): boolean {
    return this.stream.write(chunk);
  }

  async finish(): Promise<void> {
    try {
      await finished(this.stream.end());
    } catch (error) {
      this.discard();
      throw fileError('write', this.path, error);
    }
  }

  discard(): void {
    const remove = (): void => rm(this.path, { force: true }, () => {});
    if (this.stream.closed) remove();
    else this.stream.once('close', remove).destroy();
  }
}
