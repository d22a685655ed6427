// The proxy variables that command-line tools share.
import { BlockList, isIP } from 'node:net';
import type { Endpoint } from './endpoint.js';

export type Environment = Record<string, string | undefined>;

/** The first of `names` that is set, in lower case or else in upper case. */
export function firstVariable(env: Environment, names: string[]): { name: string; value: string } | undefined {
  const name = names.flatMap((lower) => [lower, lower.toUpperCase()]).find((each) => env[each]?.trim());
  return name === undefined ? undefined : { name, value: env[name] ?? '' };
}

/** Reads a NO_PROXY list: `*`, domains (which cover their subdomains), addresses and CIDR ranges, each with an optional port. */
export function compileNoProxy(list: string): (target: Endpoint) => boolean {
  const entries = list
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(compileEntry);
  return (target) => entries.some((covers) => covers(target));
}

function compileEntry(entry: string): (target: Endpoint) => boolean {
  if (entry === '*') return () => true;
  const [, host = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  const covers = compileRange(host) ?? compileDomain(host);
  return (target) => (port === undefined || Number(port) === target.port) && covers(target.hostname);
}

function compileDomain(entry: string): (hostname: string) => boolean {
  const suffix = `.${entry.replace(/^\*?\./, '')}`;
  return (hostname) => `.${hostname}`.endsWith(suffix);
}

function compileRange(entry: string): ((hostname: string) => boolean) | undefined {
  const [, network = '', prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
  if (!isIP(network)) return undefined;
  const width = isIP(network) === 4 ? 32 : 128;
  const range = new BlockList();
  range.addSubnet(network, Math.min(Number(prefix ?? width), width), familyOf(network));
  return (hostname) => isIP(hostname) !== 0 && range.check(hostname, familyOf(hostname));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 4 ? 'ipv4' : 'ipv6';
}
