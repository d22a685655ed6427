import type { Json } from '../json.js';

export interface Variables {
  /** The values of `-D NAME=VALUE`. */
  define?: Record<string, string>;
  /** Stands in for `process.env`. */
  env?: Record<string, string | undefined>;
}

const MAX_NESTED_DEFAULTS = 20;

/**
 * Replaces each `${NAME}` and `${NAME:default}`, and turns `$${` into `${`. Values are never searched again.
 * One that cannot be filled is reported and stays.
 */
export function fillPlaceholders(
  text: string,
  variables: Variables,
  report: (message: string) => void,
  depth = 0,
): string {
  if (!text.includes('${')) return text;
  const opening = /\$\$\{|\$\{\s*([\p{L}_][\p{L}\p{N}_.-]*)\s*(?=[:}]|$)/gu;
  let filled = '';
  let done = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const name: string | undefined = match[1];
    filled += text.slice(done, match.index);
    done = opening.lastIndex;
    if (name === undefined) {
      filled += '${';
      continue;
    }
    const end = closingBrace(text, done);
    if (end < 0 || depth > MAX_NESTED_DEFAULTS) {
      report(`the placeholder \${${name} ${end < 0 ? 'is not closed; add }' : 'is nested too deeply; simplify it'}`);
      return text;
    }
    let value = lookUp(name, variables);
    if (value === undefined && text[done] === ':') {
      value = fillPlaceholders(text.slice(done + 1, end), variables, report, depth + 1);
    }
    if (value === undefined) {
      report(
        `\${${name}} has no value; pass -D ${name}=VALUE, set it in the environment, or write \${${name}:default}`,
      );
    }
    filled += value ?? text.slice(match.index, end + 1);
    done = end + 1;
    opening.lastIndex = done;
  }
  return filled + text.slice(done);
}

/** The value as it is to be written, so that it stays itself when placeholders are filled. */
export function escapePlaceholders<Value extends Json>(value: Value): Value {
  return JSON.parse(JSON.stringify(value).replaceAll('${', () => '$${'));
}

function lookUp(name: string, { define = {}, env = process.env }: Variables): string | undefined {
  return [define, env].find((values) => Object.hasOwn(values, name))?.[name];
}

/** A default may hold braces of its own, as in `${ID:\d{8}}`. */
function closingBrace(text: string, from: number): number {
  let open = 1;
  for (let at = from; at < text.length; at++) {
    if (text[at] === '{') open++;
    else if (text[at] === '}' && --open === 0) return at;
  }
  return -1;
}
