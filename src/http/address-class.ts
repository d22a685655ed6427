import { isIPv4 } from 'node:net';

export type AddressClass = 'public' | 'loopback' | 'private' | 'link-local' | 'reserved';

type Range = [network: string, bits: number, kind: AddressClass];

// From IANA's registries of special-purpose addresses. The first range that holds an address decides.
const IPV4_RANGES: Range[] = [
  ['127.0.0.0', 8, 'loopback'],
  // Connecting to the unspecified address reaches this machine.
  ['0.0.0.0', 32, 'loopback'],
  ['10.0.0.0', 8, 'private'],
  ['100.64.0.0', 10, 'private'],
  ['172.16.0.0', 12, 'private'],
  ['192.168.0.0', 16, 'private'],
  ['169.254.0.0', 16, 'link-local'],
  ['0.0.0.0', 8, 'reserved'],
  ['192.0.0.0', 24, 'reserved'],
  ['198.18.0.0', 15, 'reserved'],
  ['224.0.0.0', 3, 'reserved'],
];

const IPV6_RANGES: Range[] = [
  ['::', 127, 'loopback'],
  ['fc00::', 7, 'private'],
  ['fec0::', 10, 'private'],
  ['fe80::', 10, 'link-local'],
  // Teredo hides the IPv4 address that it leads to.
  ['2001::', 32, 'reserved'],
  ['2000::', 3, 'public'],
];

/** IPv6 ranges that carry an IPv4 address right after their prefix: mapped, NAT64 and 6to4. */
const CARRIERS: [network: string, bits: number][] = [
  ['::ffff:0:0', 96],
  ['64:ff9b::', 96],
  ['2002::', 16],
];

/** Where an IP address leads. */
export function classifyAddress(address: string): AddressClass {
  if (isIPv4(address)) return classOf(ipv4Bits(address), IPV4_RANGES, ipv4Bits) ?? 'public';
  const bits = ipv6Bits(address);
  const carrier = CARRIERS.find(([network, length]) => bits.startsWith(ipv6Bits(network).slice(0, length)));
  if (carrier) return classOf(bits.slice(carrier[1]), IPV4_RANGES, ipv4Bits) ?? 'public';
  return classOf(bits, IPV6_RANGES, ipv6Bits) ?? 'reserved';
}

function classOf(bits: string, ranges: Range[], bitsOf: (address: string) => string): AddressClass | undefined {
  return ranges.find(([network, length]) => bits.startsWith(bitsOf(network).slice(0, length)))?.[2];
}

function ipv4Bits(address: string): string {
  return address
    .split('.')
    .map((octet) => Number(octet).toString(2).padStart(8, '0'))
    .join('');
}

function ipv6Bits(address: string): string {
  const groupBits = (group: string): string =>
    group.includes('.') ? ipv4Bits(group) : Number.parseInt(group, 16).toString(2).padStart(16, '0');
  const [start, end = ''] = address
    .replace(/%.*/, '')
    .split('::')
    .map((half) => (half === '' ? '' : half.split(':').map(groupBits).join('')));
  return start.padEnd(128 - end.length, '0') + end;
}
