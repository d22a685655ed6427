import { VERBATIM, XML_TEXT } from './decode.js';
import { Draft, ROOT } from './draft.js';
import { flatten } from './flatten.js';
import { checkDepth } from './limits.js';
import {
  CDATA,
  CHARACTERS,
  COMMENT_TOKEN,
  DOCTYPE,
  END_OF_PAGE,
  END_TAG,
  NAME_START,
  NAME_STOP,
  RECORD,
  START_TAG,
  Tokenizer,
  VALUE_START,
  VALUE_STOP,
} from './tokenizer.js';
import { COMMENT, TEXT, type Tree, XML_NAMESPACE } from './tree.js';

const COLON = 0x3a;
const UNDERSCORE = 0x5f;

/** What may hide a bracket in a doctype, and what ends each. */
const DOCTYPE_QUOTES = Object.entries({ '<!--': '-->', '<?': '?>', '"': '"', "'": "'" });

class XmlTokenizer extends Tokenizer {
  protected override startsName(byte: number): boolean {
    return super.startsName(byte) || byte === UNDERSCORE || byte >= 0x80;
  }

  /** A processing instruction is given as a doctype: neither is kept. */
  protected override readDeclaration(at: number): number {
    if (this.search.has('<?', at)) return this.readUntil('?>', at, DOCTYPE);
    if (this.search.has('<!DOCTYPE', at)) return this.skipDoctype(at);
    return super.readDeclaration(at, true);
  }

  private skipDoctype(start: number): number {
    const { search } = this;
    let inSubset = false;
    this.position = start;
    while (this.position < this.bytes.length) {
      const at = this.position++;
      const quote = DOCTYPE_QUOTES.find(([opener]) => search.has(opener, at));
      if (quote !== undefined) this.readUntil(quote[1], at + quote[0].length, DOCTYPE);
      else if (search.has(inSubset ? ']' : '[', at)) inSubset = !inSubset;
      else if (!inSubset && search.has('>', at)) return DOCTYPE;
    }
    return END_OF_PAGE;
  }
}

/**
 * Reads a feed, a sitemap or any other XML, well formed or not. An end tag closes the innermost open element of its
 * name, and is ignored if there is none. Names lose their prefixes, namespace declarations go, and CDATA is text.
 * Character references and HTML's named entities are decoded. Entities that a doctype declares are left as written,
 * so nothing is ever fetched or expanded.
 */
export function parseXml(utf8: Buffer): Tree {
  const tokenizer = new XmlTokenizer(utf8);
  const draft = new Draft(utf8, XML_TEXT);
  let current = ROOT;
  let depth = 0;
  /** How many elements are open, by name id, so that a stray end tag costs no search. */
  const openCounts = new Map<number, number>();
  const countOpen = (nameId: number, change: number): void => {
    openCounts.set(nameId, (openCounts.get(nameId) ?? 0) + change);
    depth += change;
  };

  for (let token = tokenizer.next(true); token !== END_OF_PAGE; token = tokenizer.next(true)) {
    const { start, stop } = tokenizer;
    if (token === START_TAG) {
      const element = createElement(tokenizer, draft);
      draft.append(current, element);
      if (tokenizer.selfClosing) continue;
      current = element;
      countOpen(draft.nameId(element), 1);
      checkDepth(depth);
    } else if (token === END_TAG) {
      const nameId = draft.names.find(localName(utf8, start, stop));
      for (let closed = !openCounts.get(nameId); !closed; current = draft.parent(current)) {
        closed = draft.nameId(current) === nameId;
        countOpen(draft.nameId(current), -1);
      }
    } else if (token === COMMENT_TOKEN) {
      draft.append(current, draft.createValue(COMMENT, start, stop));
    } else if ((token === CHARACTERS || token === CDATA) && current !== ROOT && start < stop) {
      draft.append(current, draft.createValue(TEXT, start, stop, token === CDATA ? VERBATIM : XML_TEXT));
    }
  }
  return flatten(draft);
}

function createElement({ bytes, search, attributes, attributesEnd, start, stop }: Tokenizer, draft: Draft): number {
  const from = draft.attributesEnd;
  for (let at = 0; at < attributesEnd; at += RECORD) {
    const nameStart = attributes[at + NAME_START];
    const nameStop = attributes[at + NAME_STOP];
    if (search.has(nameStop - nameStart === 'xmlns'.length ? 'xmlns' : 'xmlns:', nameStart)) continue;
    const nameId = draft.names.intern(localName(bytes, nameStart, nameStop));
    draft.addAttribute(nameId, attributes[at + VALUE_START], attributes[at + VALUE_STOP]);
  }
  return draft.createElement(draft.names.intern(localName(bytes, start, stop)), XML_NAMESPACE, from);
}

function localName(bytes: Buffer, start: number, stop: number): string {
  let local = stop - 1;
  while (local > start && bytes[local - 1] !== COLON) local--;
  return bytes.toString(undefined, local, stop);
}
