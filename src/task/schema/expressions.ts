// Values in a language of their own, each checked by the compiler that will run it.
import { createRequire } from 'node:module';
import { messageOf } from '../../errors.js';
import { charsetOf } from '../../http/charset.js';
import { DateFormat } from '../../java/date-format.js';
import { JavaRegex } from '../../java/regex.js';
import { nearestName } from '../../nearest-name.js';
import { quote } from '../wording.js';
import { Leaf, refuse, type Schema, scalarText } from './shapes.js';
import { json, textAs } from './values.js';

// Most crawls need none of these compilers, and validation cannot wait for an `import()`.
const require = createRequire(import.meta.url);
const selectors = (): typeof import('../../html/selector.js') => require('#dist/html/selector.js');
const jhqlCompiler = (): typeof import('../../extract/jhql/compile.js') => require('#dist/extract/jhql/compile.js');
const jsonPaths = (): typeof import('json-p3') => require('json-p3');

const COMMON_CHARSETS = ['UTF-8', 'GBK', 'GB2312', 'GB18030', 'Big5', 'Shift_JIS', 'EUC-JP', 'EUC-KR', 'ISO-8859-1'];

function compile<Compiled>(language: string, source: string, compiler: (source: string) => Compiled): Compiled {
  try {
    return compiler(source);
  } catch (error) {
    if (!(error instanceof Error && /SyntaxError$|^JSONPath/.test(error.name))) throw error;
    throw new SyntaxError(`bad ${language} ${quote(source)}: ${messageOf(error)}`);
  }
}

function sourceOf(language: string, compiler: (source: string) => unknown): Schema<string, string> {
  return textAs((source) => {
    compile(language, source, compiler);
    return source;
  });
}

export const regex = sourceOf('regex', (source) => new JavaRegex(source));
export const dateFormat = sourceOf('date format', (source) => new DateFormat(source, 'UTC'));
export const jsonPath = sourceOf('JSONPath', (source) => jsonPaths().jsonpath.compile(source));
export const cssSelector = sourceOf('CSS selector', (source) => selectors().compileSelector(`css:${source}`));

export const nodeSelector = sourceOf('XPath or selector', (source) => {
  if (!selectors().compileSelector(source).selectsNodes) throw new SyntaxError('it gives a value; select elements');
});

/** A regex whose first group is a field's value. Its blanks are a part of it. */
export const fieldRegex = new Leaf<string, string>({
  jsonSchema: { type: 'string' },
  read(value) {
    const source = scalarText(value);
    if (compile('regex', source, () => new JavaRegex(source)).groupCount > 0) return source;
    throw new SyntaxError(`the regex ${quote(source)} has no group; put ( ) around the part to keep`);
  },
});

export const jhql = json.transform((expression, issues) => {
  for (const { path, message } of jhqlCompiler().jhqlProblems(expression)) refuse(issues, path, message);
  return expression;
});

export const charset = textAs((label) => {
  if (charsetOf(label) !== undefined) return label;
  const nearest = nearestName(label, COMMON_CHARSETS);
  const remedy = nearest ? `did you mean "${nearest}"?` : 'use a name such as UTF-8 or GBK';
  throw new SyntaxError(`${quote(label)} is not a known charset; ${remedy}`);
});
