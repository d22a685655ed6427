// Where a URL's file goes: as `wget -r` has it, but for names that could clash or that a file system refuses.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';

export interface FileSystemTraits {
  windows: boolean;
  ignoresCase: boolean;
}

export interface Placement {
  folders: string[];
  /** Absent when the usual name would not tell this request from others. */
  usualName?: string;
  /** A name that no other request has: the usual one with `#` and a digest before its extension. */
  ownName(): string;
}

/** Leaves room for a suffix, within the 255 bytes that a name may have. */
const MAX_NAME_BYTES = 240;
const SHORTENED_BYTES = 200;
/** Leaves room for baseDir and the name, within macOS's 1,024 bytes. */
const MAX_FOLDERS_BYTES = 512;
const RESERVED_NAME = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

/** `variant` tells apart the requests for one URL. */
export function placeOf(url: string, variant: string, traits: FileSystemTraits): Placement {
  const [, host = '', path = '', query = ''] = /^[^/]*\/\/(?:[^/?]*@)?([^/?]*)\/?([^?]*)(.*)$/s.exec(url) ?? [];
  const segments = [host, ...path.split('/')];
  const last = segments.pop() || 'index.html';
  const exact = [...segments, last + query].map((segment) => safeName(segment, traits.windows));
  const name = exact[exact.length - 1];
  const folders = fitFolders(exact.slice(0, -1));
  const whole = [...folders, name].join('/');
  const isTelling =
    variant === '' &&
    whole === exact.join('/') &&
    Buffer.byteLength(name) <= MAX_NAME_BYTES &&
    (!traits.ignoresCase || whole === whole.normalize().toLowerCase());
  return { folders, usualName: isTelling ? name : undefined, ownName: () => tagged(name, `${variant} ${url}`) };
}

/** The name of a file whose usual name a folder needs. No URL leads to it, since `#` is otherwise escaped. */
export function besideFolder(name: string): string {
  return `${name}#file`;
}

function safeName(segment: string, windows: boolean): string {
  let name = segment.includes('%') ? segment.replace(/(?:%[89a-f][\da-f])+|%20/gi, decodeIfText) : segment;
  // These two stand-ins are wget's.
  if (windows)
    name = name
      .replace('?', '@')
      .replaceAll(':', '+')
      .replace(/[?*"<>|]/g, escaped);
  // A final dot is escaped for the sake of `.` and `..`, and because Windows drops it.
  name = name.replace(/[\p{Cc}/\\#]|[. ]$/gu, escaped);
  return RESERVED_NAME.test(name) ? escaped(name[0]) + name.slice(1) : name;
}

/** Other ASCII stays escaped, because `%26` and `&` can name different pages. */
function decodeIfText(escapes: string): string {
  const bytes = Buffer.from(escapes.replaceAll('%', ''), 'hex');
  return isUtf8(bytes) && !/\p{C}/u.test(bytes.toString()) ? bytes.toString() : escapes;
}

function escaped(character: string): string {
  return Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '%$&');
}

function fitFolders(names: string[]): string[] {
  const folders: string[] = [];
  let bytes = 0;
  for (const name of names.filter((each) => each !== '')) {
    const folder = Buffer.byteLength(name) > MAX_NAME_BYTES ? shortened(name) : name;
    bytes += Buffer.byteLength(folder) + 1;
    if (bytes > MAX_FOLDERS_BYTES) break;
    folders.push(folder);
  }
  return folders;
}

function shortened(name: string): string {
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(SHORTENED_BYTES));
  return name.slice(0, read).replace(/[. ]$/, escaped);
}

function tagged(name: string, identity: string): string {
  const extension = /\.\w{1,8}$/.exec(name)?.[0] ?? '';
  const digest = createHash('sha256').update(identity).digest('hex').slice(0, 16);
  return `${shortened(name.slice(0, name.length - extension.length))}#${digest}${extension}`;
}
