// XML as a small tree of elements, each with its line.
import onDemand from '#dist/task/on-demand.cjs';
import type { Place, TaskError } from '../../errors.js';
import { MAX_NESTING, placesIn, unreadable } from '../written.js';
import { Entities } from './xml-entities.js';
import { type XmlContent, type XmlTag, xmlTokens } from './xml-tokens.js';

const { XMLValidator } = onDemand.xml();

export interface XmlText {
  value: string;
  place: Place;
}

export interface XmlElement {
  /** Without its namespace prefix. */
  name: string;
  /** By their names as written. */
  attributes: Map<string, XmlText>;
  children: XmlElement[];
  /** Its own text, without the blanks around it. */
  text: XmlText;
  place: Place;
}

interface OpenElement {
  tag: XmlTag;
  children: XmlElement[];
  pieces: XmlContent[];
}

/** Throws TaskError for XML that is not well formed. It reads no DTD and no schema. */
export function readXml(source: string, file: string): XmlElement {
  const placeAt = placesIn(source, { file, line: 1 });
  const entities = new Entities();
  const text = entities.takeFromProlog(source);
  refuseMalformed(text, file, placeAt);

  function elementOf({ tag, children, pieces }: OpenElement): XmlElement {
    const attributes = new Map<string, XmlText>();
    for (const { name, nameStart, start, end } of tag.attributes) {
      const place = placeAt(nameStart);
      attributes.set(name, { value: entities.expand(text.slice(start, end).trim(), place), place });
    }
    const place = placeAt(tag.start);
    const name = tag.name.replace(/^.*:/, '');
    return { name, attributes, children, text: joined(pieces) ?? { value: '', place }, place };
  }

  function joined(pieces: XmlContent[]): XmlText | undefined {
    const raw = ({ start, end }: XmlContent): string => text.slice(start, end);
    const hasText = (piece: XmlContent): boolean => /\S/.test(raw(piece));
    const kept = pieces.slice(pieces.findIndex(hasText), pieces.findLastIndex(hasText) + 1);
    if (kept.length === 0) return undefined;
    const [first, last] = [kept[0], kept[kept.length - 1]];
    first.start += raw(first).search(/\S/);
    last.end = last.start + raw(last).trimEnd().length;
    const values = kept.map((piece) =>
      piece.kind === 'cdata' ? raw(piece) : entities.expand(raw(piece), placeAt(piece.start)),
    );
    return { value: values.join(''), place: placeAt(first.start) };
  }

  const refuse = ({ start }: XmlTag, reason: string): TaskError =>
    unreadable(placeAt(start), `malformed XML: ${reason}; check the file in an XML editor`);
  const roots: XmlElement[] = [];
  const open: OpenElement[] = [];
  for (const token of xmlTokens(text)) {
    if (!('name' in token)) {
      if (token.kind !== 'comment') open.at(-1)?.pieces.push(token);
      continue;
    }
    if (open.length > MAX_NESTING) throw refuse(token, `it is nested over ${MAX_NESTING} levels deep`);
    if (token.kind !== 'close') open.push({ tag: token, children: [], pieces: [] });
    if (token.kind === 'open') continue;
    const closed = open.pop();
    // The validator lets a declaration through wherever it stands.
    if (closed?.tag.name !== token.name) throw refuse(closed?.tag ?? token, 'a tag is not closed or not allowed');
    (open.at(-1)?.children ?? roots).push(elementOf(closed));
  }
  const [root, another] = roots;
  if (!root || another)
    throw unreadable(another?.place ?? { file, line: 1 }, 'malformed XML: it needs one root element');
  return root;
}

function refuseMalformed(text: string, file: string, placeAt: (offset: number) => Place): void {
  // The validator would blame the root element, which the unclosed section leaves open.
  for (const { kind, start, end } of xmlTokens(text)) {
    if (end < text.length || (kind !== 'comment' && kind !== 'cdata')) continue;
    const remedy = kind === 'comment' ? 'a comment is not closed; add -->' : 'CDATA is not closed; add ]]>';
    throw unreadable(placeAt(start), `malformed XML: ${remedy}`);
  }
  const verdict = XMLValidator.validate(text);
  if (verdict === true) return;
  const { code, msg, line } = verdict.err;
  // A list of the elements left open comes with line 1.
  const open = /^Invalid '\[(.*)\]' found/s.exec(msg)?.[1].match(/[^\s",]+/g);
  if (open) {
    const end = { file, line: text.trimEnd().split('\n').length };
    throw unreadable(end, `malformed XML: the file ends before </${open.at(-1)}>; is it cut short?`);
  }
  throw unreadable({ file, line }, `malformed XML: ${describeFault(code, msg)}`);
}

/** The validator's messages about attributes quote their text, which may be a password. */
function describeFault(code: string, message: string): string {
  if (code === 'InvalidAttr' && !message.includes('repeated')) {
    return 'write each attribute as name="value" with a space before it, and a quote inside a value as &quot;';
  }
  if (message.includes("'&'")) return 'write & as &amp;';
  if (message.includes('invalid name')) return 'a < starts no tag; write it as &lt;, or put the text in <![CDATA[ ]]>';
  return message;
}
