import { idsOf, KNOWN_NAMES } from '../names.js';
import { MATHML_NAMESPACE, SVG_NAMESPACE } from '../tree.js';

// The standard's categories of elements, as bits.
export const SPECIAL = 1 << 0;
export const SCOPE = 1 << 1;
export const LIST_SCOPE = 1 << 2;
export const BUTTON_SCOPE = 1 << 3;
export const TABLE_SCOPE = 1 << 4;
export const SECTION_CONTEXT = 1 << 5;
export const ROW_CONTEXT = 1 << 6;
export const TABLE_CONTEXT = 1 << 7;
export const SECTION = 1 << 8;
export const CELL = 1 << 9;
export const HEADING = 1 << 10;
export const IMPLIED_END = 1 << 11;
/** It cannot hold content, which is put before the table instead. */
export const FOSTERS = 1 << 12;
/** Its start tag ends SVG or MathML. */
export const BREAKS_OUT = 1 << 13;
/** An element of SVG or MathML. */
export const FOREIGN = 1 << 14;
/** A foreign element whose content is HTML. */
export const INTEGRATION_POINT = 1 << 15;
/** It is special, but a new list item closes an open one from within it. */
export const OPEN_TO_ITEMS = 1 << 16;

const ANY_SCOPE = SCOPE | LIST_SCOPE | BUTTON_SCOPE;

const MEMBERS: [number, string][] = [
  [
    SPECIAL,
    `address applet area article aside base basefont bgsound blockquote body br button caption center col colgroup dd
    details dir div dl dt embed fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header
    hgroup hr html iframe img input li link listing main marquee menu meta nav noembed noframes noscript object ol p
    param plaintext pre script section select source style summary table tbody td template textarea tfoot th thead
    title tr track ul wbr xmp`,
  ],
  [ANY_SCOPE, 'applet caption html marquee object table td template th'],
  [LIST_SCOPE, 'ol ul'],
  [BUTTON_SCOPE, 'button'],
  [TABLE_SCOPE, 'table html'],
  [TABLE_CONTEXT, 'table template html'],
  [SECTION_CONTEXT, 'tbody tfoot thead template html'],
  [ROW_CONTEXT, 'tr template html'],
  [SECTION, 'tbody tfoot thead'],
  [OPEN_TO_ITEMS, 'address div p'],
  [CELL, 'td th'],
  [HEADING, 'h1 h2 h3 h4 h5 h6'],
  [IMPLIED_END, 'dd dt li optgroup option p rb rp rt rtc'],
  [FOSTERS, 'table tbody tfoot thead tr'],
  [
    BREAKS_OUT,
    `b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta
    nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`,
  ],
];

const HTML_TRAITS = new Int32Array(KNOWN_NAMES.length);
for (const [trait, names] of MEMBERS) for (const id of idsOf(names)) HTML_TRAITS[id] |= trait;

export function htmlTraits(tag: number): number {
  return tag < HTML_TRAITS.length ? HTML_TRAITS[tag] : 0;
}

const SVG_POINTS = idsOf('foreignobject desc title');
const MATHML_POINTS = idsOf('mi mo mn ms mtext');

/** `tag` is the name as the tokenizer gives it, in lower case. */
export function foreignTraits(tag: number, namespace: number): number {
  const isPoint =
    (namespace === SVG_NAMESPACE && SVG_POINTS.includes(tag)) ||
    (namespace === MATHML_NAMESPACE && MATHML_POINTS.includes(tag));
  return isPoint ? FOREIGN | INTEGRATION_POINT | SPECIAL | ANY_SCOPE : FOREIGN;
}
