// The frame around one gzip member (RFC 1952), for readers that must know where a member ends.

const FIXED_HEADER_BYTES = 10;
const FLAG = { headerCrc: 2, extra: 4, name: 8, comment: 16 };

export const GZIP_TRAILER_BYTES = 8;

/** The length of a member's header, which may be more than there are bytes. */
export function gzipHeaderLength(member: Buffer): number {
  const flags = member[3];
  const afterText = (from: number): number => member.indexOf(0, from) + 1 || member.length;
  let length = FIXED_HEADER_BYTES;
  if (flags & FLAG.extra) length += 2 + (member[length] | (member[length + 1] << 8));
  if (flags & FLAG.name) length = afterText(length);
  if (flags & FLAG.comment) length = afterText(length);
  return flags & FLAG.headerCrc ? length + 2 : length;
}
