// JSON.parse gives no line for a value, passes over a repeated name, and quotes the text, passwords and all.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import type { Place } from '../../errors.js';
import { literal, MAX_NESTING, placesIn, unreadable, type Written } from '../written.js';

const TOO_DEEP = `it is nested over ${MAX_NESTING} levels deep; simplify it`;
const BACKSLASH = 'a backslash in a string must be doubled, as in "\\\\d+"';
const MESSAGES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'expected a name in double quotes',
  ColonExpected: 'expected a colon after the name',
  CommaExpected: 'expected a comma or a closing bracket after this value',
  CloseBraceExpected: 'the text ends early; add the closing }',
  CloseBracketExpected: 'the text ends early; add the closing ]',
  EndOfFileExpected: 'there is text after the end; remove it, or check the brackets',
  UnexpectedEndOfComment: 'a comment is not closed; add */',
  UnexpectedEndOfString: 'a string is not closed on its line; add its ", or write a line break as \\n',
  InvalidEscapeCharacter: BACKSLASH,
  InvalidUnicode: BACKSLASH,
};

/** The value that `text` starts with, as far as it can be read. Comments and trailing commas are let through. */
export function jsonTree(text: string, errors: ParseError[] = []): Node | undefined {
  // Text pasted from a web page is laid out with no-break spaces.
  const plain = text.replace(/("(?:[^"\\\n]|\\.)*"?)|[^\S\n]/g, (_, string) => string ?? ' ');
  try {
    return parseTree(plain, errors, { allowTrailingComma: true });
  } catch (error) {
    if (error instanceof RangeError) return undefined; // The parser is recursive.
    throw error;
  }
}

/** Reads JSON that starts at `start`. Throws TaskError. */
export function readJson(text: string, start: Place): Written {
  const placeAt = placesIn(text, start);

  function fail(offset: number, message: string): never {
    throw unreadable(placeAt(Math.min(offset, text.trimEnd().length)), `bad JSON: ${message}`);
  }

  function read({ type, value, offset, length, children = [] }: Node, depth: number): Written['value'] {
    if (depth > MAX_NESTING) fail(offset, TOO_DEEP);
    if (type === 'array')
      return children.map((item) => ({ place: placeAt(item.offset), value: read(item, depth + 1) }));
    if (type === 'number' || type === 'boolean') return literal(value, text.slice(offset, offset + length));
    if (type !== 'object') return value;
    const entries = new Map<string, Written>();
    for (const property of children) {
      const [name, item] = property.children as Node[];
      if (entries.has(name.value)) fail(name.offset, `"${name.value}" is given twice; keep one`);
      entries.set(name.value, { place: placeAt(name.offset), value: read(item, depth + 1) });
    }
    return entries;
  }

  const errors: ParseError[] = [];
  const root = jsonTree(text, errors);
  for (const { error, offset } of errors) {
    const code = printParseErrorCode(error);
    // A tab in a string means what it shows.
    if (code === 'InvalidCharacter') continue;
    // A comma is missed at the next value, and belongs after the last.
    const at = code === 'CommaExpected' ? text.slice(0, offset).trimEnd().length : offset;
    fail(at, MESSAGES[code] ?? 'expected a name or a value; put text in double quotes');
  }
  return root ? { place: placeAt(root.offset), value: read(root, 0) } : fail(0, TOO_DEEP);
}
