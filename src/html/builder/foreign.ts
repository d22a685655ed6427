import { ATTRIBUTE_FIELDS } from '../draft.js';
import { idsOf } from '../names.js';
import type { Tokenizer } from '../tokenizer.js';
import { SVG_NAMESPACE } from '../tree.js';
import type { Builder } from './builder.js';
import { unsupportedTag } from './shared-rules.js';
import { BREAKS_OUT, FOREIGN, foreignTraits, htmlTraits, INTEGRATION_POINT } from './traits.js';

const [FONT, P, BR] = idsOf('font p br');
const FONT_ATTRIBUTES = idsOf('color face size');

/** MathML's special cases, and names that parse5 takes for HTML's whatever their namespace. */
const LEFT_TO_PARSE5 = new Set(
  idsOf(`annotation-xml caption colgroup frameset html optgroup option rb rp rt rtc select tbody td template tfoot th
    thead tr`),
);
const MATHML_LEAVES = idsOf('mglyph malignmark');

function byLowerCase(names: string): Map<string, string> {
  return new Map(names.split(/\s+/).map((name) => [name.toLowerCase(), name]));
}

const SVG_ELEMENTS = byLowerCase(`altGlyph altGlyphDef altGlyphItem animateColor animateMotion animateTransform clipPath
  feBlend feColorMatrix feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap
  feDistantLight feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology
  feOffset fePointLight feSpecularLighting feSpotLight feTile feTurbulence foreignObject glyphRef linearGradient
  radialGradient textPath`);
const SVG_ATTRIBUTES = byLowerCase(`attributeName attributeType baseFrequency baseProfile calcMode clipPathUnits
  diffuseConstant edgeMode filterUnits glyphRef gradientTransform gradientUnits kernelMatrix kernelUnitLength keyPoints
  keySplines keyTimes lengthAdjust limitingConeAngle markerHeight markerUnits markerWidth maskContentUnits maskUnits
  numOctaves pathLength patternContentUnits patternTransform patternUnits pointsAtX pointsAtY pointsAtZ preserveAlpha
  preserveAspectRatio primitiveUnits refX refY repeatCount repeatDur requiredExtensions requiredFeatures
  specularConstant specularExponent spreadMethod startOffset stdDeviation stitchTiles surfaceScale systemLanguage
  tableValues targetX targetY textLength viewBox viewTarget xChannelSelector yChannelSelector zoomAndPan`);
const MATHML_ATTRIBUTES = byLowerCase('definitionURL');

function respell({ draft }: Builder, nameId: number, spellings: Map<string, string>): number {
  const spelling = spellings.get(draft.names.nameOf(nameId));
  return spelling === undefined ? nameId : draft.names.intern(spelling);
}

/** Whether text and start tags go by the rules for foreign content, when the current node has these traits. */
export function isForeignContent(traits: number): boolean {
  return (traits & (FOREIGN | INTEGRATION_POINT)) === FOREIGN;
}

/** Whether the tokenizer's start tag is one that ends SVG or MathML. */
export function breaksOut(tokenizer: Tokenizer): boolean {
  if (tokenizer.tag === FONT) return FONT_ATTRIBUTES.some((name) => tokenizer.attribute(name) !== undefined);
  return (htmlTraits(tokenizer.tag) & BREAKS_OUT) !== 0;
}

export function openForeign(builder: Builder, tag: number, namespace: number): void {
  const { draft } = builder;
  const isSvg = namespace === SVG_NAMESPACE;
  const from = builder.takeAttributes();
  for (let at = from; at < draft.attributesEnd; at += ATTRIBUTE_FIELDS) {
    draft.attributes[at] = respell(builder, draft.attributes[at], isSvg ? SVG_ATTRIBUTES : MATHML_ATTRIBUTES);
  }
  const element = builder.insert(
    draft.createElement(isSvg ? respell(builder, tag, SVG_ELEMENTS) : tag, namespace, from),
  );
  if (!builder.tokenizer.selfClosing) builder.open.push(element, tag, foreignTraits(tag, namespace));
}

function leaveForeignContent({ open }: Builder): void {
  while (isForeignContent(open.currentTraits)) open.pop();
}

/** A start tag, when the current node is foreign. */
export function foreignStartTag(builder: Builder, tag: number): void {
  const { open, draft } = builder;
  if (MATHML_LEAVES.includes(tag)) unsupportedTag(builder, tag);
  if (open.currentTraits & INTEGRATION_POINT || breaksOut(builder.tokenizer)) {
    leaveForeignContent(builder);
    builder.startTag(tag);
  } else {
    // parse5 matches these with end tags by Unicode's case rules, so a name beyond ASCII is left to it too.
    const isAscii = builder.tokenizer.tag !== 0 || /^[!-~]+$/.test(draft.names.nameOf(tag));
    if (LEFT_TO_PARSE5.has(tag) || !isAscii) unsupportedTag(builder, tag);
    openForeign(builder, tag, draft.namespace(open.current));
  }
}

/** An end tag, when the current node is foreign. */
export function foreignEndTag(builder: Builder, tag: number): void {
  const { open } = builder;
  if (tag === P || tag === BR) {
    leaveForeignContent(builder);
  } else {
    let place = open.top;
    while (open.traits[place] & FOREIGN && open.tags[place] !== tag) place--;
    if (open.popThrough(open.searched(place, open.traits[place] & FOREIGN ? place : 0))) return;
  }
  builder.endTag(tag);
}
