import { isPlain, type PageText } from './page-text.js';
import { DETAIL_SHIFT, ELEMENT, KIND_MASK, TEXT } from './wasm-interface.js';

export {
  COMMENT,
  DOCUMENT,
  ELEMENT,
  HTML_NAMESPACE,
  MATHML_NAMESPACE,
  SVG_NAMESPACE,
  TEXT,
  XML_NAMESPACE,
} from './wasm-interface.js';

/** The records that wasm/flatten.ts makes: those of the nodes, and from these indexes those of attributes and names. */
export interface TreeRecords {
  words: Int32Array;
  size: number;
  attributesAt: number;
  namesAt: number;
}

// The fields of each kind of record, and their count.
const TYPE = 0;
const NAME_ID = 1;
const PARENT = 2;
const END = 3;
const VALUE_START = 4;
const VALUE_STOP = 5;
const FIRST_ATTRIBUTE = 6;
const PREVIOUS_OF_NAME = 7;
const NODE = 8;

const ATTRIBUTE_NAME_ID = 0;
const OWNER = 1;
const ATTRIBUTE_START = 2;
const ATTRIBUTE_STOP = 3;
const ATTRIBUTE = 4;

const LAST_ELEMENT = 0;
const NAME = 2;

const SPACE = 0x20;

/**
 * A parsed page. Nodes are integers in document order, 0 is the document, and -1 is no node. The descendants of `n`
 * are the nodes after it and before `end(n)`. Attributes have indexes of their own, also in document order.
 *
 * Text is decoded when it is asked for, so the page's bytes must not change while the tree is in use.
 */
export class Tree {
  readonly size: number;
  readonly attributeCount: number;
  private readonly words: Int32Array;
  private readonly attributesAt: number;
  private readonly namesAt: number;
  private readonly elementsById = new Map<number, number[]>();
  private previousSiblings: Int32Array | undefined;

  constructor(
    private readonly page: PageText,
    { words, size, attributesAt, namesAt }: TreeRecords,
  ) {
    this.words = words;
    this.size = size;
    this.attributesAt = attributesAt;
    this.namesAt = namesAt;
    this.attributeCount = this.firstAttribute(size);
  }

  kind(node: number): number {
    return this.words[node * NODE + TYPE] & KIND_MASK;
  }

  namespace(element: number): number {
    return this.words[element * NODE + TYPE] >> DETAIL_SHIFT;
  }

  /** Lower case in HTML, but for SVG's mixed-case names. Empty for a node that is not an element. */
  name(node: number): string {
    return this.page.names.nameOf(this.words[node * NODE + NAME_ID]);
  }

  /** 0 for a node that is not an element. */
  nameId(node: number): number {
    return this.words[node * NODE + NAME_ID];
  }

  /** The id of an element or attribute name in this tree. It may be -1, which nothing has. */
  idOfName(name: string): number {
    return name === '' ? -1 : this.page.names.find(name);
  }

  parent(node: number): number {
    return this.words[node * NODE + PARENT];
  }

  /** One past the node's last descendant. */
  end(node: number): number {
    return this.words[node * NODE + END];
  }

  childElements(parent: number): number[] {
    const found: number[] = [];
    for (let node = this.firstChild(parent); node >= 0; node = this.nextSibling(node)) {
      if (this.kind(node) === ELEMENT) found.push(node);
    }
    return found;
  }

  firstChild(node: number): number {
    return node + 1 < this.words[node * NODE + END] ? node + 1 : -1;
  }

  nextSibling(node: number): number {
    return node > 0 && this.end(node) < this.end(this.parent(node)) ? this.end(node) : -1;
  }

  previousSibling(node: number): number {
    this.previousSiblings ??= this.linkPreviousSiblings();
    return this.previousSiblings[node];
  }

  /** In document order. */
  elementsNamed(name: string): readonly number[] {
    const id = this.idOfName(name);
    let elements = this.elementsById.get(id);
    if (elements === undefined) {
      elements = [];
      const { words } = this;
      const last = id < 0 ? 0 : words[this.namesAt + id * NAME + LAST_ELEMENT];
      for (let node = last; node > 0; node = words[node * NODE + PREVIOUS_OF_NAME]) elements.push(node);
      this.elementsById.set(id, elements.reverse());
    }
    return elements;
  }

  /** XPath's string value: the text of a text or comment node, or all the text within any other. */
  text(node: number): string {
    if (this.kind(node) >= TEXT) return this.ownText(node);
    let text = '';
    for (let inner = node + 1, end = this.end(node); inner < end; inner++) {
      if (this.kind(inner) === TEXT) text += this.ownText(inner);
    }
    return text;
  }

  /** Writes a text node's code units from `at` on, and gives their end. They are never more than its `byteLength`. */
  copyText(text: number, units: Uint16Array, at: number): number {
    const { words } = this;
    const record = text * NODE;
    const syntax = words[record + TYPE] >> DETAIL_SHIFT;
    return this.page.copy(words[record + VALUE_START], words[record + VALUE_STOP], syntax, units, at);
  }

  /** The length of a text node as it is written. */
  byteLength(text: number): number {
    const start = this.words[text * NODE + VALUE_START];
    return start < 0 ? Buffer.byteLength(this.page.strings[~start]) : this.words[text * NODE + VALUE_STOP] - start;
  }

  /** Whether a text node is only ASCII blanks, as most are, without decoding it. */
  isBlank(text: number): boolean {
    const { words } = this;
    const { source, strings } = this.page;
    const start = words[text * NODE + VALUE_START];
    if (start < 0) return /^[\0- ]*$/.test(strings[~start]);
    for (let at = start, stop = words[text * NODE + VALUE_STOP]; at < stop; at++) if (source[at] > SPACE) return false;
    return true;
  }

  attribute(node: number, name: string): string | undefined {
    const index = this.findAttribute(node, this.idOfName(name));
    return index < 0 ? undefined : this.attributeValue(index);
  }

  attributes(node: number): [string, string][] {
    const pairs: [string, string][] = [];
    for (let index = this.firstAttribute(node); index < this.attributesEnd(node); index++) {
      pairs.push([this.attributeName(index), this.attributeValue(index)]);
    }
    return pairs;
  }

  /** The node's attributes have the indexes from this one up to `attributesEnd(node)`. */
  firstAttribute(node: number): number {
    return this.words[node * NODE + FIRST_ATTRIBUTE];
  }

  attributesEnd(node: number): number {
    return this.firstAttribute(node + 1);
  }

  /** The index of the node's attribute of that name, or -1. */
  findAttribute(node: number, nameId: number): number {
    for (let index = this.firstAttribute(node), end = this.attributesEnd(node); index < end; index++) {
      if (this.attributeNameId(index) === nameId) return index;
    }
    return -1;
  }

  attributeOwner(index: number): number {
    return this.attributeField(index, OWNER);
  }

  attributeNameId(index: number): number {
    return this.attributeField(index, ATTRIBUTE_NAME_ID);
  }

  /** With its prefix, if it has one: `xlink:href`. */
  attributeName(index: number): string {
    return this.page.names.nameOf(this.attributeField(index, ATTRIBUTE_NAME_ID));
  }

  attributeValue(index: number): string {
    return this.page.attributeValue(
      this.attributeField(index, ATTRIBUTE_START),
      this.attributeField(index, ATTRIBUTE_STOP),
    );
  }

  /** Where the value is written in the page. Negative if that is not known. */
  attributeOffset(index: number): number {
    return this.attributeField(index, ATTRIBUTE_START);
  }

  /** `attributeValue(index) === expected`, without making a string as long as the value is plain ASCII. */
  attributeEquals(index: number, expected: string): boolean {
    const { source, strings } = this.page;
    const start = this.attributeField(index, ATTRIBUTE_START);
    if (start < 0) return strings[~start] === expected;
    const length = this.attributeField(index, ATTRIBUTE_STOP) - start;
    // Decoding never makes a value longer.
    if (length < expected.length) return false;
    for (let at = 0; at < expected.length; at++) {
      const byte = source[start + at];
      if (!isPlain(byte)) return this.attributeValue(index) === expected;
      if (byte !== expected.charCodeAt(at)) return false;
    }
    return length === expected.length;
  }

  /** 30 bits made from the value as it is written, by which to know it without making a string. `factor` is odd. */
  attributeHash(index: number, factor: number): number {
    const start = this.attributeField(index, ATTRIBUTE_START);
    return this.page.hash(start, this.attributeField(index, ATTRIBUTE_STOP), factor);
  }

  private ownText(node: number): string {
    const { words } = this;
    const at = node * NODE;
    return this.page.value(words[at + VALUE_START], words[at + VALUE_STOP], words[at + TYPE] >> DETAIL_SHIFT);
  }

  private attributeField(index: number, field: number): number {
    return this.words[this.attributesAt + index * ATTRIBUTE + field];
  }

  private linkPreviousSiblings(): Int32Array {
    const previous = new Int32Array(this.size).fill(-1);
    for (let node = 1; node < this.size; node++) {
      const next = this.nextSibling(node);
      if (next >= 0) previous[next] = node;
    }
    return previous;
  }
}
