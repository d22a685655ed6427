import { idsOf, knownCount, MAX_KNOWN } from '../name-trie.js';

/** What to do with a tag. The rest of the token is in the tokenizer. */
export type TagRule = (tag: i32) => void;
export type TextRule = (start: i32, stop: i32) => void;
/** Moves on to the mode outside or after this one, and tells whether it could. */
export type Exit = () => bool;

export function ignore(_tag: i32): void {}

/** A rule for each name id. The one at 0 is for unknown names. */
export class TagRules {
  private rules: StaticArray<TagRule> = new StaticArray<TagRule>(MAX_KNOWN);

  all(rule: TagRule): TagRules {
    for (let tag = 0; tag < knownCount; tag++) this.rules[tag] = rule;
    return this;
  }

  like(other: TagRules): TagRules {
    for (let tag = 0; tag < knownCount; tag++) this.rules[tag] = other.rules[tag];
    return this;
  }

  /** `names` have blanks between them. */
  on(names: string, rule: TagRule): TagRules {
    const tags = idsOf(names);
    for (let index = 0; index < tags.length; index++) this.rules[tags[index]] = rule;
    return this;
  }

  apply(tag: i32): void {
    this.rules[tag < knownCount ? tag : 0](tag);
  }
}

/** One of the standard's insertion modes. The files named for the modes fill them in. */
export class Mode {
  start: TagRules = new TagRules();
  end: TagRules = new TagRules();
  text: TextRule = (_start: i32, _stop: i32): void => {};
  leave: Exit = (): bool => false;
}

export const initial = new Mode();
export const beforeHtml = new Mode();
export const beforeHead = new Mode();
export const inHead = new Mode();
export const inHeadNoscript = new Mode();
export const afterHead = new Mode();
export const inBody = new Mode();
export const inTable = new Mode();
export const inCaption = new Mode();
export const inColumnGroup = new Mode();
export const inSection = new Mode();
export const inRow = new Mode();
export const inCell = new Mode();
export const inSelect = new Mode();
export const inSelectInTable = new Mode();
export const inTemplate = new Mode();
export const afterBody = new Mode();
export const afterHtml = new Mode();
