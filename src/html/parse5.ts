import { createRequire } from 'node:module';

type Parse5 = typeof import('parse5');

let parse5: Parse5 | undefined;

export function loadParse5(): Parse5 {
  parse5 ??= createRequire(import.meta.url)('parse5') as Parse5;
  return parse5;
}

/** Whether a doctype, given as it was written, puts the page in quirks mode. */
export function isQuirky(doctype: string): boolean {
  return !/^<!doctype html>$/i.test(doctype) && loadParse5().parse(doctype).mode === 'quirks';
}
