import { decode } from './decode.js';
import type { Names } from './names.js';

export const DOCUMENT = 0;
export const ELEMENT = 1;
export const TEXT = 2;
export const COMMENT = 3;

/** A node's type is its kind, and above that its detail: an element's namespace, or the syntax of a text. */
export const KIND_MASK = 3;
export const DETAIL_SHIFT = 2;

export const HTML_NAMESPACE = 0;
export const SVG_NAMESPACE = 1;
export const MATHML_NAMESPACE = 2;
/** Every element of an XML document. */
export const XML_NAMESPACE = 3;

/** A value is a range of `source`, or, if its start is negative, `strings[~start]`. */
export interface TreeText {
  source: Buffer;
  strings: string[];
  names: Names;
  attributeSyntax: number;
}

/** By node, or by attribute. They may be longer than the tree, with leftovers at the end. */
export interface TreeColumns {
  types: Int32Array;
  nameIds: Int32Array;
  parents: Int32Array;
  ends: Int32Array;
  valueStarts: Int32Array;
  valueEnds: Int32Array;
  /** One longer than the other columns: a node's attributes end where those of the next node start. */
  firstAttributes: Int32Array;
  attributeNameIds: Int32Array;
  attributeOwners: Int32Array;
  attributeStarts: Int32Array;
  attributeEnds: Int32Array;
}

const AMPERSAND = 0x26;
const CARRIAGE_RETURN = 0x0d;

/**
 * A parsed page. Nodes are integers in document order, 0 is the document, and -1 is no node. The descendants of `n`
 * are the nodes after it and before `end(n)`. Attributes have indexes of their own, also in document order.
 *
 * Text is decoded when it is asked for, so the page's bytes must not change while the tree is in use.
 */
export class Tree {
  readonly attributeCount: number;
  private readonly source: Buffer;
  private readonly strings: string[];
  private readonly names: Names;
  private readonly attributeSyntax: number;
  private readonly elementsById = new Map<number, number[]>();
  private previousSiblings: Int32Array | undefined;

  constructor(
    text: TreeText,
    private readonly columns: TreeColumns,
    readonly size: number,
  ) {
    this.source = text.source;
    this.strings = text.strings;
    this.names = text.names;
    this.attributeSyntax = text.attributeSyntax;
    this.attributeCount = columns.firstAttributes[size];
  }

  kind(node: number): number {
    return this.columns.types[node] & KIND_MASK;
  }

  namespace(element: number): number {
    return this.columns.types[element] >> DETAIL_SHIFT;
  }

  /** Lower case in HTML, but for SVG's mixed-case names. Empty for a node that is not an element. */
  name(node: number): string {
    return this.names.nameOf(this.columns.nameIds[node]);
  }

  /** 0 for a node that is not an element. */
  nameId(node: number): number {
    return this.columns.nameIds[node];
  }

  /** The id of an element or attribute name in this tree. It may be -1, which nothing has. */
  idOfName(name: string): number {
    return name === '' ? -1 : this.names.find(name);
  }

  parent(node: number): number {
    return this.columns.parents[node];
  }

  /** One past the node's last descendant. */
  end(node: number): number {
    return this.columns.ends[node];
  }

  firstChild(node: number): number {
    return node + 1 < this.columns.ends[node] ? node + 1 : -1;
  }

  nextSibling(node: number): number {
    const { ends, parents } = this.columns;
    return node > 0 && ends[node] < ends[parents[node]] ? ends[node] : -1;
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
      const { size } = this;
      const { nameIds } = this.columns;
      for (let node = 1; node < size; node++) if (nameIds[node] === id) elements.push(node);
      this.elementsById.set(id, elements);
    }
    return elements;
  }

  /** XPath's string value: the text of a text or comment node, or all the text within any other. */
  text(node: number): string {
    if (this.kind(node) >= TEXT) return this.ownText(node);
    const { types, ends } = this.columns;
    let text = '';
    for (let inner = node + 1, end = ends[node]; inner < end; inner++) {
      if ((types[inner] & KIND_MASK) === TEXT) text += this.ownText(inner);
    }
    return text;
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
    return this.columns.firstAttributes[node];
  }

  attributesEnd(node: number): number {
    return this.columns.firstAttributes[node + 1];
  }

  /** The index of the node's attribute of that name, or -1. */
  findAttribute(node: number, nameId: number): number {
    const { firstAttributes, attributeNameIds } = this.columns;
    for (let index = firstAttributes[node], end = firstAttributes[node + 1]; index < end; index++) {
      if (attributeNameIds[index] === nameId) return index;
    }
    return -1;
  }

  attributeOwner(index: number): number {
    return this.columns.attributeOwners[index];
  }

  attributeNameId(index: number): number {
    return this.columns.attributeNameIds[index];
  }

  /** With its prefix, if it has one: `xlink:href`. */
  attributeName(index: number): string {
    return this.names.nameOf(this.columns.attributeNameIds[index]);
  }

  attributeValue(index: number): string {
    const { attributeStarts, attributeEnds } = this.columns;
    return this.value(attributeStarts[index], attributeEnds[index], this.attributeSyntax);
  }

  /** `attributeValue(index) === expected`, without making a string as long as the value is plain ASCII. */
  attributeEquals(index: number, expected: string): boolean {
    const { source, strings } = this;
    const { attributeStarts, attributeEnds } = this.columns;
    const start = attributeStarts[index];
    if (start < 0) return strings[~start] === expected;
    const length = attributeEnds[index] - start;
    // Decoding never makes a value longer.
    if (length < expected.length) return false;
    for (let at = 0; at < expected.length; at++) {
      const byte = source[start + at];
      if (byte >= 0x80 || byte === AMPERSAND || byte === CARRIAGE_RETURN)
        return this.attributeValue(index) === expected;
      if (byte !== expected.charCodeAt(at)) return false;
    }
    return length === expected.length;
  }

  private ownText(node: number): string {
    const { types, valueStarts, valueEnds } = this.columns;
    return this.value(valueStarts[node], valueEnds[node], types[node] >> DETAIL_SHIFT);
  }

  private value(start: number, end: number, syntax: number): string {
    return start < 0 ? this.strings[~start] : decode(this.source, start, end, syntax);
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
