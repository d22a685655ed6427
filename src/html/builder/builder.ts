import { decode, HTML_ATTRIBUTE, HTML_TEXT } from '../decode.js';
import { Draft } from '../draft.js';
import { idsOf } from '../names.js';
import { isSpace, NAME_ID, NAME_START, NAME_STOP, RECORD, Tokenizer, VALUE_START, VALUE_STOP } from '../tokenizer.js';
import { HTML_NAMESPACE, TEXT } from '../tree.js';
import { type FormattingEntry, FormattingList, MARKER } from './formatting-list.js';
import { apply, type Mode } from './mode.js';
import { NameCache } from './name-cache.js';
import { OpenElements } from './open-elements.js';
import { FOSTERS, htmlTraits, TABLE_CONTEXT } from './traits.js';
import { Unsupported } from './unsupported.js';

export type Modes = Record<
  | 'initial'
  | 'beforeHtml'
  | 'beforeHead'
  | 'inHead'
  | 'inHeadNoscript'
  | 'afterHead'
  | 'inBody'
  | 'inTable'
  | 'inCaption'
  | 'inColumnGroup'
  | 'inSection'
  | 'inRow'
  | 'inCell'
  | 'inSelect'
  | 'inSelectInTable'
  | 'inTemplate'
  | 'afterBody'
  | 'afterHtml',
  Mode
>;

const [TABLE, TEMPLATE] = idsOf('table template');
const AMPERSAND = 0x26;

/** The state of the standard's tree construction, and the ways to insert a node. The modes hold the rules. */
export class Builder {
  readonly tokenizer: Tokenizer;
  readonly draft: Draft;
  readonly open: OpenElements;
  readonly formatting: FormattingList;
  readonly templateModes: Mode[] = [];
  mode: Mode;
  /** As written; empty if the page has none. */
  doctype = '';
  /** Worked out from the doctype on the few pages where it matters. */
  quirks: boolean | undefined;
  // Elements that the rules refer back to; 0 until there is one.
  head = 0;
  body = 0;
  form = 0;
  /** Whether what a table cannot hold is being put before it. */
  fostering = false;
  private readonly otherNames: NameCache;

  constructor(
    utf8: Buffer,
    readonly modes: Modes,
  ) {
    this.tokenizer = new Tokenizer(utf8);
    this.draft = new Draft(utf8, HTML_ATTRIBUTE);
    this.open = new OpenElements(this.draft.budget);
    this.formatting = new FormattingList(this.draft);
    this.otherNames = new NameCache(this.tokenizer, this.draft.names);
    this.mode = modes.initial;
  }

  get inTemplate(): boolean {
    return this.templateModes.length > 0;
  }

  startTag(tag: number): void {
    apply(this.mode.start, this, tag);
  }

  endTag(tag: number): void {
    apply(this.mode.end, this, tag);
  }

  /** The name id of the current token, which is a tag. */
  tagId(): number {
    const { tokenizer } = this;
    return tokenizer.tag || this.otherNames.idOf(tokenizer.start, tokenizer.stop);
  }

  /** Adds the current token's attributes to the draft, and gives where they start. */
  takeAttributes(): number {
    const { draft, tokenizer } = this;
    const { attributes, attributesEnd } = tokenizer;
    const from = draft.attributesEnd;
    for (let at = 0; at < attributesEnd; at += RECORD) {
      const nameId =
        attributes[at + NAME_ID] || this.otherNames.idOf(attributes[at + NAME_START], attributes[at + NAME_STOP]);
      draft.addAttribute(nameId, attributes[at + VALUE_START], attributes[at + VALUE_STOP]);
    }
    return from;
  }

  /** Inserts an element for the current token, and leaves it closed. */
  insertElement(tag: number): number {
    return this.insert(this.draft.createElement(tag, HTML_NAMESPACE, this.takeAttributes()));
  }

  /** Inserts an element for the current token, and leaves it open. */
  openElement(tag: number): number {
    const element = this.insertElement(tag);
    this.open.push(element, tag, htmlTraits(tag));
    return element;
  }

  /** Opens an element that has no tag in the page. */
  openImplied(tag: number): number {
    const element = this.insert(this.draft.createElement(tag, HTML_NAMESPACE));
    this.open.push(element, tag, htmlTraits(tag));
    return element;
  }

  insertText(start: number, stop: number, syntax = HTML_TEXT): void {
    if (start < stop) this.insert(this.draft.createValue(TEXT, start, stop, syntax));
  }

  insert(node: number): number {
    if (this.fostering && this.open.currentTraits & FOSTERS) this.foster(node);
    else this.draft.append(this.open.current, node);
    return node;
  }

  foster(node: number): void {
    const { open, draft } = this;
    const place = open.findTrait(TABLE_CONTEXT, 0);
    if (open.tags[place] === TABLE) draft.insertBefore(open.nodes[place], node);
    else if (open.tags[place] === TEMPLATE) draft.append(open.nodes[place], node);
    else throw new Unsupported('a table part outside a table');
  }

  /** The entry's place among the open elements, or 0 if it has been closed. */
  placeOf(entry: FormattingEntry): number {
    const { open } = this;
    if (entry.place > open.top || open.nodes[entry.place] !== entry.node) entry.place = open.placeOf(entry.node);
    return entry.place;
  }

  /** Opens copies of the formatting elements that were closed without an end tag of their own. */
  reopenFormatting(): void {
    const { entries } = this.formatting;
    let index = entries.length;
    while (entries[index - 1] !== MARKER && this.placeOf(entries[index - 1]) === 0) index--;
    for (; index < entries.length; index++) {
      const entry = entries[index];
      entry.node = this.insert(this.draft.copy(entry.node));
      this.open.push(entry.node, entry.tag, htmlTraits(entry.tag));
      entry.place = this.open.top;
    }
  }

  /** The offset of the first character in the range that is not white space, or `stop`. */
  skipSpace(start: number, stop: number): number {
    const { bytes } = this.tokenizer;
    let at = start;
    while (at < stop && isSpace(bytes[at])) at++;
    if (at < stop) this.refuseEscapedSpace(at, stop);
    return at;
  }

  /** Where white space has a rule of its own we look for it in the bytes, and would miss `&#32;`. */
  refuseEscapedSpace(at: number, stop: number): void {
    const { bytes } = this.tokenizer;
    if (bytes[at] === AMPERSAND && isSpace(decode(bytes, at, stop, HTML_TEXT).charCodeAt(0))) {
      throw new Unsupported('white space written as a character reference');
    }
  }
}
