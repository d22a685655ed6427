// Most of a page's links were on earlier pages too. Telling those by their bytes spares decoding, resolving and
// judging each of them again.
import { type PageLinks, scanLinks } from '../../html/link-scan.js';
import { originOf } from '../../http/url.js';
import { type Fingerprint, fingerprint, fingerprintBytes, newFingerprint } from '../../state/fingerprint.js';

/** A link has one place in the table, and takes it from any other. Forgetting one costs only time. */
const PLACES = 1 << 19;

const [SPACE, HASH, AMPERSAND, SLASH, QUESTION_MARK] = Buffer.from(' #&/?');
const WEB_PREFIXES = [Buffer.from('https://'), Buffer.from('http://')];
const NAME_BYTES = new Uint8Array(256).map((_, byte) => Number(/[\w.%~\x80-\xff-]/.test(String.fromCharCode(byte))));

/** What, beside its bytes, decides what becomes of a page's link. */
export interface LinkContext {
  url: string;
  charset: string | undefined;
  step: number;
}

export class NewLinkScanner {
  private readonly reported = new Int32Array(PLACES * 2);
  private readonly print = newFingerprint();
  private readonly scopes = { origin: newFingerprint(), directory: newFingerprint(), page: newFingerprint() };

  /**
   * The page's links, less those that an earlier scan gave and that are sure to lead to the same URL. So the caller
   * must act on every result, in order.
   */
  scan(text: Buffer, context: LinkContext): PageLinks {
    return scanLinks(text, {
      select: (base) => {
        this.enter(context, base);
        return (start, stop) => {
          const end = withoutFragment(text, start, stop);
          return this.isNew(fingerprintBytes(text, start, end, this.scopeOf(text, start, end), this.print));
        };
      },
    });
  }

  private isNew(print: Fingerprint): boolean {
    const { reported } = this;
    const at = (print[0] & (PLACES - 1)) * 2;
    if (reported[at] === print[0] && reported[at + 1] === print[1]) return false;
    reported[at] = print[0];
    reported[at + 1] = print[1];
    return true;
  }

  private enter({ url, charset, step }: LinkContext, base: string | undefined): void {
    const { origin, directory, page } = this.scopes;
    const query = url.indexOf('?');
    const originEnd = originOf(url).length;
    const directoryEnd = url.lastIndexOf('/', query < 0 ? url.length : query) + 1;
    const address = Buffer.from(url, 'latin1');
    fingerprint(base === undefined ? `${charset} ${step}` : `${charset} ${step} ${base}`, origin);
    fingerprintBytes(address, 0, originEnd, origin, origin);
    fingerprintBytes(address, originEnd, directoryEnd, origin, directory);
    fingerprintBytes(address, directoryEnd, address.length, directory, page);
  }

  /** As much of the page's address as the reference can depend on. When in doubt, all of it. */
  private scopeOf(text: Buffer, start: number, end: number): Fingerprint {
    let at = start;
    while (at < end && NAME_BYTES[text[at]] === 1) at++;
    const next = at < end ? text[at] : SLASH;
    if (at === start) return at < end && next === SLASH ? this.scopes.origin : this.scopes.page;
    if (next === SLASH || next === QUESTION_MARK) return this.scopes.directory;
    return WEB_PREFIXES.some((prefix) => startsWith(text, start, end, prefix)) ? this.scopes.origin : this.scopes.page;
  }
}

function startsWith(text: Buffer, start: number, end: number, prefix: Buffer): boolean {
  let matched = 0;
  while (matched < prefix.length && text[start + matched] === prefix[matched]) matched++;
  return matched === prefix.length && start + matched <= end;
}

function withoutFragment(text: Buffer, start: number, stop: number): number {
  for (let at = start; at < stop; at++) {
    if (text[at] === HASH) return at === start || isPlainEnd(text, start, at) ? at : stop;
  }
  return stop;
}

/** Not after `&`, which may start a character reference, nor after a blank, which counts only before a `#`. */
function isPlainEnd(text: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (text[at] === AMPERSAND) return false;
  return text[end - 1] > SPACE;
}
