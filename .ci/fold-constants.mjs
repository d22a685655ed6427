// V8 folds a constant into optimised code only if it belongs to an enclosing function. Imports and exports do not, nor
// does anything at the top of a bundle. So each module of the HTML parser is wrapped in a function, for speed alone.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const FOLDERS = ['dist/html', 'dist/html/builder', 'dist/html/xpath'];
const MARK = '// Wrapped by the build.\n';
const IMPORT = /^import \{([^}]*)\} from '([^']+)';\n/gm;
const EXPORT = /^export (?=(?:const|function|class) (\w+))/gm;

/** A field that starts out undefined is checked at every use, whatever the constructor then puts in it. */
function withoutBareFields(code) {
  const constructors = code.match(/^ {4}constructor\(.*?^ {4}\}/gms)?.join('') ?? '';
  return code.replace(/^ {4}(\w+);\n/gm, (line, name) => (constructors.includes(`this.${name} = `) ? '' : line));
}

/** Undefined for a module with imports or exports of other forms, which stays as it is. */
function wrapped(code) {
  const imports = [...code.matchAll(IMPORT)];
  const ownImports = imports.filter(([, , from]) => from.startsWith('.'));
  const imported = ownImports.flatMap(([, names]) => names.match(/\w+(?=\s*(?:,|$))/g) ?? []);
  const exported = [...code.matchAll(EXPORT)].map(([, name]) => name);
  const body = withoutBareFields(code.replace(IMPORT, '').replace(EXPORT, ''));
  if (exported.length === 0 || /^(?:import|export)\b/m.test(body)) return undefined;
  const head = imports.map(([line]) => line).join('');
  return `${MARK}${head}export const { ${exported} } = (function (${imported}) {\n${body}return { ${exported} };\n})(${imported});\n`;
}

export function foldConstants() {
  const paths = FOLDERS.flatMap((folder) => readdirSync(folder).map((name) => `${folder}/${name}`));
  for (const path of paths.filter((each) => each.endsWith('.js'))) {
    const code = readFileSync(path, 'utf8');
    const result = code.startsWith(MARK) ? undefined : wrapped(code);
    if (result !== undefined) writeFileSync(path, result);
  }
}
