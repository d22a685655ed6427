import { compileCss } from './css.js';
import { compileXPath, type XPath } from './xpath/compile.js';

const CSS_PREFIX = /^\s*css:/;

/** Compiles an XPath, or `css:` and a CSS selector. Throws a SyntaxError worded for users. */
export function compileSelector(source: string): XPath {
  return CSS_PREFIX.test(source) ? compileCss(source.replace(CSS_PREFIX, '')) : compileXPath(source);
}
