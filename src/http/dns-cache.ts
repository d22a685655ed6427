import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { codeOf, messageOf } from '../errors.js';
import { HttpError } from './exchange.js';
import { trimOldest } from './trim-oldest.js';

/** Gives a host name's IP addresses, or rejects with a `code` as `dns.lookup` does. */
export type Lookup = (hostname: string) => Promise<string[]>;

const FOUND_MS = 60_000;
const NOT_FOUND_MS = 30_000;
const MAX_NAMES = 10_000;

async function systemLookup(hostname: string): Promise<string[]> {
  const found = await lookup(hostname, { all: true });
  // IPv4 first: a broken IPv6 route is common, and each dead address costs a wait.
  return found.sort((a, b) => a.family - b.family).map(({ address }) => address);
}

/** Remembers answers for a while, and asks once however many callers wait for a name. */
export class DnsCache {
  private readonly names = new Map<string, { addresses: Promise<string[]>; expires: number }>();

  constructor(private readonly lookup: Lookup = systemLookup) {}

  /** At least one address, or an HttpError. */
  resolve(hostname: string): Promise<string[]> {
    if (isIP(hostname)) return Promise.resolve([hostname]);
    const known = this.names.get(hostname);
    if (known && known.expires > Date.now()) return known.addresses;

    const fresh = this.ask(hostname);
    // A name that worked a while ago outlasts a resolver's outage, which some systems report as an unknown name.
    const addresses = known ? fresh.catch(() => known.addresses.catch(() => fresh)) : fresh;
    const entry = { addresses, expires: Date.now() + FOUND_MS };
    entry.addresses.catch((error: HttpError) => {
      entry.expires = error.retryable ? 0 : Date.now() + NOT_FOUND_MS;
    });
    this.names.delete(hostname);
    this.names.set(hostname, entry);
    trimOldest(this.names, MAX_NAMES);
    return entry.addresses;
  }

  private async ask(hostname: string): Promise<string[]> {
    try {
      const addresses = await this.lookup(hostname);
      if (addresses.length > 0) return addresses;
    } catch (error) {
      const code = codeOf(error);
      if (code !== 'ENOTFOUND' && code !== 'ENODATA') {
        throw new HttpError('dns', `cannot look up ${hostname} just now (${code ?? messageOf(error)})`, true);
      }
    }
    throw new HttpError('dns', `no host is named ${hostname}; check the spelling`, false);
  }
}
