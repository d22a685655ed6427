// Finds where a task's text holds secrets. It goes by the text, so that all else stays as the user wrote it.
import { decodeXML } from 'entities';
import type { Node } from 'jsonc-parser';
import { type Document, isAlias, isCollection, isPair, isScalar, parseDocument } from 'yaml';
import type { Span } from '../span.js';
import { syntaxOf } from '../task/decode.js';
import { jsonTree } from '../task/formats/json.js';
import { xmlTokens } from '../task/formats/xml-tokens.js';
import { refuseDeepYaml } from '../task/formats/yaml.js';
import { MAX_NESTING } from '../task/written.js';

const SECRET_NAME =
  /passw|passphrase|pwd|secret|token|bearer|credential|authorization|signature|session_?id|(?:api|access|private|auth|app|subscription)[-_.]?key|(?:^|[-_.])(?:pass|pw|key|auth|cookie|sig|webhook|smtp)$|密码|密碼|口令|密钥|令牌/i;
/** A login form may call its password anything, so all its fields are secret but these. */
const USER_NAME = /^(?:user(?:_?name)?|login|e?mail|account|name)$/i;
const URL_PASSWORDS = [
  /:\/\/[^\s:/"'<>]{0,256}:([^\s/"<>]{1,1024})@/dg,
  // That of a database runs to the last @, and may hold anything.
  /(?:mysql|mariadb|postgres(?:ql)?|mongodb(?:\+srv)?|kafka|smtps?):\/\/[^\n:/?]{0,256}:(?!\d+\/)([^\n<]{1,1024})@/dgi,
  // A proxy may be written without its scheme.
  /(?<![^\s"'>[,])[\w.%-]{1,256}:([^\s/"<>]{1,1024})@[\w.-]{1,256}:\d/dg,
];
/** Slack and Feishu have a webhook's key in its path. */
const WEBHOOK_KEY = /(?:\/services\/T\w+\/B\w+|\/open-apis\/bot\/v2\/hook)\/([\w-]+)/dg;
const URL_PARAMETER = /[?&;]([\w.-]{1,64})=([^\s&"'<>#,\]\\]+)/dg;
const COMMENT = /(?<!\S)#.*|<!--[\s\S]*?(?:-->|$)/g;
/** Elsewhere `//` starts an XPath. */
const JSON_COMMENT = /(?<!\S)\/\/.*|(?<![^\s,{[])\/\*[\s\S]*?(?:\*\/|$)/g;
/** Words, and then what gives them a value. */
const LABEL = /(?<![?&;\p{L}\w-])([\p{L}\w-][\p{L}\w ()（）-]{0,63})["']? ?(?:[:：=](?!\/\/)|(?<=密码|口令)[是为])/gu;
const PLACEHOLDER = /\$\{\s*([^\s:{}]+)/g;
const ONLY_PLACEHOLDER = /^(?:(?:Bearer|Basic) )?\$\{[^:{}]+:?\}$/;

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);

/** The secrets in order, none overlapping, and the names of the placeholders that stand for secrets. */
export function secretSpans(text: string): { secrets: Span[]; placeholders: Set<string> } {
  const structural = text.trimStart().startsWith('<')
    ? xmlSpans(text)
    : (syntaxOf(text) === 'json' ? jsonSpans : yamlSpans)(text);
  const secrets: Span[] = [];
  const placeholders = new Set<string>();
  for (const { start, end } of [...structural, ...urlSpans(text), ...commentedSpans(text)].sort(
    (a, b) => a.start - b.start || b.end - a.end,
  )) {
    const value = text.slice(start, end);
    for (const [, name] of value.matchAll(PLACEHOLDER)) placeholders.add(name);
    if (value === '' || ONLY_PLACEHOLDER.test(value)) continue;
    const last = secrets.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else secrets.push({ start, end });
  }
  return { secrets, placeholders };
}

function groupSpan(match: RegExpMatchArray, group: number): Span {
  const [start, end] = (match.indices as [number, number][])[group];
  return { start, end };
}

function trimmed(text: string, { start, end }: Span): Span {
  const value = text.slice(start, end);
  const from = end - value.trimStart().length;
  return { start: from, end: from + value.trim().length };
}

export function urlParameterSpans(text: string): Span[] {
  const parameters = [...text.matchAll(URL_PARAMETER)].filter(([, name]) => isSecretName(name));
  return parameters.map((match) => groupSpan(match, 2));
}

function urlSpans(text: string): Span[] {
  return [
    ...[...URL_PASSWORDS, WEBHOOK_KEY]
      .flatMap((pattern) => [...text.matchAll(pattern)])
      .map((match) => groupSpan(match, 1)),
    ...urlParameterSpans(text),
  ];
}

/** Whether the value that `names` lead to, outermost first, is a secret. */
function isSecretPath(names: string[]): boolean {
  const name = names.at(-1) ?? '';
  if (/^(?:fields|fill)$/.test(names.at(-2) ?? '') && names.some((outer) => /login/i.test(outer)))
    return !USER_NAME.test(name);
  // A channel's URL is all that it takes to post there.
  if (/watch\nnotify$|(?:\nnotify|\.Webhook)\nurl$/i.test(names.join('\n'))) return true;
  // What an extractor calls its columns says nothing of their rules.
  return isSecretName(name) && !names.slice(0, -1).some((outer) => /^(?:fields|patterns|carry)$/.test(outer));
}

function parseYaml(written: string): Document {
  // The loader takes the no-break spaces of pasted text for plain ones.
  const text = written.replace(/\u00a0/g, ' ');
  refuseDeepYaml(text);
  return parseDocument(text, { uniqueKeys: false, prettyErrors: false });
}

function yamlSpans(text: string): Span[] {
  const document = parseYaml(text);
  const spans: Span[] = [];
  const followed = new Set<string>();
  const visit = (node: unknown, names: string[]): void => {
    if (isPair(node)) {
      const key = String(isScalar(node.key) ? node.key.value : '');
      visit(node.value, key === '<<' ? names : [...names, key]);
    } else if (isCollection(node)) {
      for (const item of node.items) visit(item, names);
    } else if (isAlias(node)) {
      // Each alias once for each name, so that aliases of aliases cannot multiply the work.
      const visitKey = `${node.range?.[0]} ${names.at(-1)}`;
      if (followed.has(visitKey) || followed.size > 10_000) return;
      followed.add(visitKey);
      visit(node.resolve(document), names);
    } else if (isScalar(node) && node.range && typeof node.value !== 'boolean' && isSecretPath(names)) {
      const quote = node.type?.startsWith('QUOTE') ? 1 : 0;
      spans.push(trimmed(text, { start: node.range[0] + quote, end: node.range[1] - quote }));
    }
  };
  visit(document.contents, []);
  return spans;
}

function jsonSpans(text: string): Span[] {
  const spansIn = ({ type, offset, length, children = [] }: Node, names: string[], depth = 0): Span[] => {
    if (depth > 2 * MAX_NESTING + 2) return []; // The loader refuses such a task.
    if (type === 'property') return children[1] ? spansIn(children[1], [...names, children[0].value], depth + 1) : [];
    if (type !== 'string' && type !== 'number') return children.flatMap((child) => spansIn(child, names, depth + 1));
    const quote = type === 'string' ? 1 : 0;
    return isSecretPath(names) ? [trimmed(text, { start: offset + quote, end: offset + length - quote })] : [];
  };
  const root = jsonTree(text);
  return root ? spansIn(root, []) : [];
}

/** A password that was commented out is still a password. */
function commentedSpans(text: string): Span[] {
  return [...text.matchAll(syntaxOf(text) === 'json' ? JSON_COMMENT : COMMENT)].flatMap(({ 0: comment, index }) => {
    const body = comment.replace(/(?:-->|\*\/)$/, '');
    // Tags in a comment are read as XML, and a URL's parameters as such.
    const labels = [...body.matchAll(LABEL)].filter(
      ([, name]) => isSecretName(name.trim().replaceAll(' ', '_')) && !/^\s*<!--\s*</.test(body),
    );
    return labels.map((label) => {
      const start = label.index + label[0].length;
      return trimmed(text, { start: index + start, end: index + start + body.slice(start).search(/[\r\n]|$/) });
    });
  });
}

function xmlSpans(source: string): Span[] {
  // Tags inside comments are read like any others.
  const text = source.replaceAll('<!--', '<_/>');
  const spans: Span[] = [];
  /** The open elements, each with the name that it gives to the values inside it. */
  const open: { tag: string; name?: string }[] = [];
  const names = (): string[] => open.flatMap(({ name }) => name ?? []);
  for (const token of xmlTokens(text)) {
    if (!('attributes' in token)) {
      if (!/(?:^|:)(?:value|prop)$/.test(open.at(-1)?.tag ?? '')) continue;
      const { start, end } = trimmed(text, token);
      if (isSecretPath(names())) spans.push({ start, end });
      else if (names().at(-1) === 'json') {
        for (const inner of yamlSpans(text.slice(start, end)))
          spans.push({ start: start + inner.start, end: start + inner.end });
      }
    } else if (token.kind === 'close') {
      const index = open.findLastIndex(({ tag }) => tag === token.name);
      if (index >= 0) open.length = index;
    } else {
      const [naming] = ['name', 'key', 'class'].flatMap((wanted) =>
        token.attributes.filter(({ name }) => name === wanted),
      );
      open.push({ tag: token.name, name: naming && decodeXML(text.slice(naming.start, naming.end)).trim() });
      for (const { name, start, end } of token.attributes) {
        const isProperty = name.includes(':') && !/^xmlns:|-ref$/.test(name);
        const isSecret = name === 'value' ? isSecretPath(names()) : isProperty && isSecretName(name.split(':')[1]);
        if (isSecret) spans.push({ start, end });
      }
      if (token.kind === 'empty' || open.length > 64) open.pop();
    }
  }
  return spans;
}
