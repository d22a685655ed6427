// What is left to JavaScript: all that needs strings. ../wasm-host.ts has the other side.

/** The id of the name in a range of the page, which is not a known one as far as the tokenizer can tell. */
export declare function internName(start: i32, stop: i32, keepsCase: bool): i32;
/** The id of a foreign name as SVG or MathML spells it. */
export declare function respell(nameId: i32, namespace: i32, isAttribute: bool): i32;
/** Equal for ranges of attributes that have the same names and values. Never 0. */
export declare function likenessOf(from: i32, to: i32): i32;
export declare function isQuirky(doctypeStart: i32, doctypeStop: i32): bool;
/** Whether a text starts with white space, once its character references are decoded. */
export declare function startsWithSpace(start: i32, stop: i32): bool;
/** Whether an attribute's value is `hidden`. */
export declare function saysHidden(start: i32, stop: i32): bool;
/** Keeps two texts as one string, and gives the start that stands for it. */
export declare function joinTexts(start: i32, stop: i32, syntax: i32, start2: i32, stop2: i32, syntax2: i32): i32;
/** The kinds of link that an element of this known name can have. */
export declare function linkKindsOf(tag: i32): i32;

// These two throw.
/** The page needs a rule of the standard that is too rare to be worth having here. parse5 is given the page. */
export declare function leaveToParse5(): void;
export declare function exceed(limit: i32): void;
