// The addresses that a page leaves to its scripts, as far as they can be read without running any.
import { idsOf } from './names.js';
import type { Tree } from './tree.js';

const [A, OPTION, SCRIPT, HREF, VALUE, ONCLICK, ONCHANGE] = idsOf('a option script href value onclick onchange');
const DATA_ADDRESSES = idsOf('data-href data-next data-next-url');
const MAX_CODE_LENGTH = 2000;
const MAX_SCRIPT_LENGTH = 20_000;

const WHOLE_STRING = String.raw`\s*(['"])([^'"\s+<>]+)\1(?!\s*\+)`;
/** Whatever these are given is an address. */
const NAVIGATION = new RegExp(
  String.raw`(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\s*\(|window\.open\s*\()${WHOLE_STRING}`,
  'g',
);
/** A function of the site's own may do anything, so its name must say that it goes somewhere. */
const CALL = new RegExp(
  String.raw`(?:\b(?:go|to|view|show|turn)|open|jump|link|nav|redirect|detail)\w{0,20}\s*\(${WHOLE_STRING}`,
  'gi',
);
const ADDRESS =
  /^(?:https?:\/\/|\.{0,2}\/)\S|^[^\s#]+\.(?:s?html?|php|aspx?|jsp|jhtml|do|action|pdf)(?:$|[?#])|^\?\w+=/i;
/** What a visitor is asked about first changes something. */
const ASKS = /confirm\s*\(/i;

const ARGUMENT = String.raw`\s*['"]?([\w.-]+)['"]?\s*`;
/** The count of pages, this page, and the files' name and ending. With an element's id before them, pages count from 1. */
const PAGER_CALL = new RegExp(
  String.raw`createPage\w*\((\s*['"][a-z][\w-]*['"]\s*,)?\s*['"]?(\d+)['"]?\s*,\s*['"]?(\d+)['"]?\s*,${ARGUMENT},${ARGUMENT}[,)]`,
);
const PAGER_FILES =
  /["']([\w-]+)["']\s*\+\s*["']_["']\s*\+\s*\w+\s*\+\s*["']\.["']\s*\+\s*["'](\w+)["']|\b([a-z][\w-]*)_["']\s*\+\s*\w+\s*\+\s*["']\.(\w+)/i;

/** Where a click on an element leads, other than by its `href`, or the next page of a pager that it writes. */
export function scriptLinksOf(tree: Tree, element: number): string[] {
  const tag = tree.nameId(element);
  if (tag === SCRIPT) return nextOfPager(tree.text(element));
  if (!mayLeadAway(tree, element)) return [];
  const attribute = (nameId: number, node = element): string => {
    const index = tree.findAttribute(node, nameId);
    return index < 0 ? '' : tree.attributeValue(index);
  };
  const href = tag === A ? attribute(HREF) : '';
  const isJumpMenu = tag === OPTION && isJumpCode(attribute(ONCHANGE, tree.parent(element)));
  const code = `${/^\s*javascript:/i.test(href) ? href : ''};${attribute(ONCLICK)}`;
  const addresses = code === ';' ? [] : addressesIn(code);
  for (const nameId of isJumpMenu ? [...DATA_ADDRESSES, VALUE] : DATA_ADDRESSES) {
    const value = attribute(nameId);
    if (value !== '' && ADDRESS.test(value)) addresses.push(value);
  }
  return addresses;
}

function mayLeadAway(tree: Tree, element: number): boolean {
  for (let index = tree.firstAttribute(element); index < tree.attributesEnd(element); index++) {
    const name = tree.attributeNameId(index);
    if (name === HREF || name === ONCLICK || name === VALUE || DATA_ADDRESSES.includes(name)) return true;
  }
  return false;
}

/** Whether markup that starts at one of wasm/script-signs.ts's signs may give `scriptLinksOf` anything. */
export function mayHaveScriptLinks(markup: string): boolean {
  if (/^(?:create|count)Page/.test(markup)) return true;
  const value =
    /^(?:[\w-]+=\s*(?:"([^"]*)|'([^']*)|([^\s>]*))|(javascript:[^>]*))/i.exec(markup)?.slice(1).join('') ?? '';
  if (/^data-/i.test(markup)) return ADDRESS.test(value);
  if (/^onchange/i.test(markup)) return isJumpCode(value);
  return addressesIn(value.replace(/&(?:quot|apos|#0?3[49]|#x2[27]);/gi, "'")).length > 0;
}

function isJumpCode(code: string): boolean {
  return /location|window\.open|jump/i.test(code);
}

function addressesIn(code: string): string[] {
  if (code.length < 2 || code.length > MAX_CODE_LENGTH || ASKS.test(code)) return [];
  const called = Array.from(code.matchAll(CALL), (match) => match[2]).filter((text) => ADDRESS.test(text));
  const found = [...Array.from(code.matchAll(NAVIGATION), (match) => match[2]), ...called];
  return [...new Set(found)].map((address) => address.replaceAll('\\/', '/'));
}

/** The pagers of the content systems that most Chinese public bodies use: `index.html`, `index_1.html` and so on. */
function nextOfPager(script: string): string[] {
  if (script.length > MAX_SCRIPT_LENGTH || !script.includes('Page')) return [];
  const call = PAGER_CALL.exec(script);
  if (call) {
    const [, id, count, current, name, ending] = call;
    return pageAfter(Number(current), Number(count) - (id ? 0 : 1), name, ending);
  }
  const [count, current] = [/countPage\s*=\s*(\d+)/, /currentPage\s*=\s*(\d+)/].map((regex) => regex.exec(script)?.[1]);
  const [name, ending] = (count && current && PAGER_FILES.exec(script)?.slice(1).filter(Boolean)) || [];
  return name ? pageAfter(Number(current), Number(count) - 1, name, ending) : [];
}

function pageAfter(current: number, last: number, name: string, ending: string): string[] {
  return current < last ? [`${name}_${current + 1}.${ending.replace(/^\./, '')}`] : [];
}
