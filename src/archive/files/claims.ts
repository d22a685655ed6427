import { appendFileSync, closeSync, createReadStream, fdatasyncSync, openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { fileError } from '../../errors.js';
import { fingerprint, newFingerprint } from '../../state/fingerprint.js';
import { FingerprintSet } from '../../state/fingerprint-set.js';

/**
 * Which URL came first in this run, where several have one usual file: `/` and `/index.html`, or http and https.
 * A log of `path<tab>url` lines carries that over a resume. It is never cut back, since a page keeps its claim.
 */
export class Claims {
  private readonly known = new FingerprintSet();
  private readonly print = newFingerprint();
  /** The first line end closes a line that a crash tore. */
  private unwritten = '\0\n';

  static async open(path: string): Promise<Claims> {
    try {
      const claims = new Claims(path, openSync(path, 'a'));
      for await (const line of createInterface(createReadStream(path))) {
        if (line.includes('\t') && !line.includes('\0')) claims.learn(line);
      }
      return claims;
    } catch (error) {
      throw fileError('use', path, error);
    }
  }

  private constructor(
    private readonly path: string,
    private readonly fd: number,
  ) {}

  /** Whether `file` is this URL's. Flush before writing to it. */
  claim(file: string, url: string): boolean {
    const line = `${file}\t${url}`;
    if (this.has(file)) return this.has(line);
    this.learn(line);
    this.unwritten += `${line}\n`;
    return true;
  }

  flush(): void {
    this.attempt(() => appendFileSync(this.fd, this.unwritten));
    this.unwritten = '';
  }

  sync(): void {
    this.attempt(() => fdatasyncSync(this.fd));
  }

  close(): void {
    closeSync(this.fd);
  }

  private has(text: string): boolean {
    return this.known.find(fingerprint(text, this.print)) !== 0;
  }

  private learn(line: string): void {
    this.known.add(fingerprint(line.slice(0, line.indexOf('\t')), this.print));
    this.known.add(fingerprint(line, this.print));
  }

  private attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      throw fileError('write', this.path, error);
    }
  }
}
