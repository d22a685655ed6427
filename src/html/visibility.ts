// Which elements a browser would not show, as far as the page itself tells. Linked style sheets are not fetched.
import { compileCss } from './css.js';
import { NameSet } from './names.js';
import { ELEMENT, type Tree } from './tree.js';

const NEVER_SHOWN = new NameSet('script style template head datalist noembed noframes iframe rp svg');
/** Classes that the usual style sheets hide, unless another shows them on a wide screen. */
const HIDING_CLASS = /(?:^|\s)(?:hidden|hide|d-none|sr-only|visually-?hidden|screen-reader-text|jammer|sortkey)(?!\S)/;
const SHOWING_CLASS = /(?:^|\s)(?:d-)?(?:sm|md|lg|\d?xl)[:-](?:block|inline|flex|grid|table)/;
const UNSEEN = /(?:^|[;\s])(?:visibility\s*:\s*hidden|(?:left|text-indent)\s*:\s*-\d{4})/i;
/** Unlike the others, these are often undone by a child or a script. */
const FADED = /(?:^|[;\s])(?:font-size|opacity)\s*:\s*0(?:px|pt|r?em)?\s*(?:[;!]|$)/i;
const DISPLAY = /(?:^|[;\s])display\s*:\s*([\w-]+)/i;
const MAX_RULES = 2000;

interface StyleRule {
  selector: string;
  hides: boolean;
  /** Its importance, specificity and place, as one number. */
  rank: number;
  matched?: Set<number>;
}

export class Visibility {
  /** By the last class or id that their selector names, with its `.` or `#`. */
  private rules?: Map<string, StyleRule[]>;

  /** The tree may have lost its style elements, so they are read from `source`. */
  constructor(
    readonly tree: Tree,
    private readonly source: Buffer,
  ) {}

  /** Whether it hides itself and all within it. */
  hides(node: number): boolean {
    const { tree } = this;
    if (tree.kind(node) !== ELEMENT) return false;
    if (NEVER_SHOWN.has(tree.nameId(node))) return true;
    if (tree.firstAttribute(node) === tree.attributesEnd(node)) return false;
    // A wrapper around most of the page is hidden only until its scripts have run.
    if (tree.end(node) - node > Math.max(tree.size / 2, 100)) return false;
    const style = tree.attribute(node, 'style') ?? '';
    if (UNSEEN.test(style) || (FADED.test(style) && tree.end(node) === node + 2)) return true;
    const display = DISPLAY.exec(style)?.[1];
    if (display) return display.toLowerCase() === 'none';
    const names = tree.attribute(node, 'class') ?? '';
    const isHidden = tree.attribute(node, 'hidden') !== undefined;
    return this.ruleFor(node, names)?.hides ?? (isHidden || (HIDING_CLASS.test(names) && !SHOWING_CLASS.test(names)));
  }

  isShown(node: number): boolean {
    for (let at = node; at > 0; at = this.tree.parent(at)) if (this.hides(at)) return false;
    return true;
  }

  private ruleFor(element: number, names: string): StyleRule | undefined {
    const id = this.tree.attribute(element, 'id');
    if (!names && !id) return undefined;
    this.rules ??= rulesIn(this.source);
    if (this.rules.size === 0) return undefined;
    const marks = [...names.split(/\s+/).map((name) => `.${name}`), `#${id}`];
    let best: StyleRule | undefined;
    for (const rule of marks.flatMap((mark) => this.rules?.get(mark) ?? [])) {
      if (rule.rank > (best?.rank ?? -1) && this.matches(rule, element)) best = rule;
    }
    return best;
  }

  private matches(rule: StyleRule, element: number): boolean {
    if (/^[.#][\w-]+$/.test(rule.selector)) return true;
    try {
      rule.matched ??= new Set(compileCss(rule.selector).nodes(this.tree));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      rule.matched = new Set();
    }
    return rule.matched.has(element);
  }
}

function rulesIn(source: Buffer): Map<string, StyleRule[]> {
  const rules = new Map<string, StyleRule[]>();
  let count = 0;
  for (const [selectors, declarations] of styleSheetsIn(source).flatMap(screenRules)) {
    const display = DISPLAY.exec(declarations)?.[1].toLowerCase();
    const hides = display === 'none' || UNSEEN.test(declarations);
    for (const selector of hides || display ? selectors.split(',').map((each) => each.trim()) : []) {
      const mark = /[.#][\w-]+$/.exec(selector)?.[0];
      if (!mark || ++count > MAX_RULES) continue;
      const weight = (sign: RegExp): number => selector.match(sign)?.length ?? 0;
      const specificity = weight(/#/g) * 400 + weight(/[.[:]/g) * 20 + weight(/(?:^|[\s>+~])[a-z]/gi);
      const importance = /display[^;]*!important/.test(declarations) ? 1e4 : 0;
      const rule = { selector, hides, rank: (importance + specificity) * MAX_RULES + count };
      rules.set(mark, [...(rules.get(mark) ?? []), rule]);
    }
  }
  return rules;
}

function styleSheetsIn(source: Buffer): string[] {
  const sheets: string[] = [];
  for (let start = source.indexOf('<style'); start >= 0; ) {
    const end = source.indexOf('</style', start);
    if (end < 0) break;
    const [, tag, sheet] = /^([^>]*)>?(.*)$/s.exec(source.toString('utf8', start, end)) as RegExpExecArray;
    if (!/media=["']?print/.test(tag)) sheets.push(sheet);
    start = source.indexOf('<style', end);
  }
  return sheets;
}

/** Those that hold on a wide screen. */
function screenRules(sheet: string): [selectors: string, declarations: string][] {
  const found: [string, string][] = [];
  const open: string[] = [];
  const holds = (head: string): boolean =>
    /^@(?:media(?!.*(?:max-width|print|prefers|not ))|layer|supports)/s.test(head);
  for (const [, text, brace] of sheet.replace(/\/\*.*?(?:\*\/|$)|<!--|-->/gs, '').matchAll(/([^{}]*)([{}]|$)/g)) {
    if (brace === '{') open.push(text.slice(text.lastIndexOf(';') + 1).trim());
    else {
      const selectors = open.pop();
      if (selectors && open.length < 4 && open.every(holds)) found.push([selectors, text]);
    }
  }
  return found;
}
