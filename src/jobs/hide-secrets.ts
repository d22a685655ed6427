// A URL that holds a secret is quoted in logs, failures and samples. This takes the secret out before they are shown.

import type { TaskText } from './job.js';
import { type Allowances, environmentOf } from './sandbox.js';
import { urlParameterSpans } from './secret-spans.js';
import { replaceSpans, secretsOf } from './secrets.js';

const HIDDEN = '***';
/** A shorter one would be found in innocent URLs. */
const MIN_LENGTH = 8;
const PATH_AND_QUERY = /(:\/\/[^\s/?]{0,512})(\S*)/g;

export type SecretHider = <Value>(value: Value) => Value;

/** Gives a function that copies JSON with the secrets in its URLs hidden: those of `task`, and any named like one. */
export function secretHider(task: TaskText, allowed: Allowances): SecretHider {
  const spellings = secretsOf(task, environmentOf(allowed.env))
    .filter((secret) => secret.length >= MIN_LENGTH)
    .flatMap((secret) => [secret, percentEncoded(secret)])
    .sort((a, b) => b.length - a.length);
  const withoutKnown = (text: string): string =>
    spellings.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  const hide = (text: string): string =>
    replaceSpans(text, urlParameterSpans(text), () => HIDDEN).replace(
      PATH_AND_QUERY,
      (_, host: string, rest: string) => host + withoutKnown(rest),
    );
  return (value) => JSON.parse(JSON.stringify(value), (_, item) => (typeof item === 'string' ? hide(item) : item));
}

/** As it stands in a URL's path. */
function percentEncoded(text: string): string {
  return new URL(`http://host/-${text}`).href.slice('http://host/-'.length);
}
