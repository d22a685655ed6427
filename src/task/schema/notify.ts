// A watch's queries and channels. No message here may repeat a channel's URL, which is itself a secret.
import type { z } from 'zod/v3';
import { ALERT_FORMATS, CHAT_SERVICES, formatOf } from '../../alerts/formats.js';
import type { MailSettings } from '../../alerts/mail.js';
import { type KeywordQuery, parseQuery, phraseOf } from '../../topic/query.js';
import type { NotifySpec, QuerySpec } from '../watch-spec.js';
import { quote, suggest } from '../wording.js';
import { parseServerUrl } from './server-url.js';
import { Choice, isMapping, kinds, list, nameList, oneOf, refuse, section } from './shapes.js';
import { duration, exactText, flag, text, textAs } from './values.js';

const CHANGES = ['new', 'changed', 'gone'] as const;
const ADDRESS = /^[^\s@<>(),;:"\\\p{Cc}]+@[\p{L}\p{N}.-]+$/u;

const phrases = list(
  textAs((written) =>
    written
      .split(/(?<!\d)[,，]|[,，](?!\d)|、/)
      .filter(Boolean)
      .map(phraseOf),
  ),
)
  .default([])
  .transform((lists) => lists.flat());

const queryParts = section({
  query: textAs(parseQuery).optional().describe('Such as: bridge (closed OR "shut down") -game'),
  any: phrases.describe('Words or phrases, of which one must be there.'),
  all: phrases.describe('Words or phrases that must all be there.'),
  not: phrases.describe('Words or phrases, of which none may be there.'),
  fields: nameList(text).default([]).describe('The fields that are searched. By default all.'),
}).transform(({ query, any, all, not, fields }, issues): QuerySpec => {
  const parts: KeywordQuery[] = [
    query ?? [],
    all,
    any.length > 0 ? { any } : [],
    not.map((one) => ({ not: one })),
  ].flat();
  if (parts.length === 0) refuse(issues, [], 'looks for nothing; give it query, any, all or not');
  return { query: { all: parts }, fields };
});

const queryText = textAs((written): QuerySpec => ({ query: parseQuery(written), fields: [] }));

export const keywordQuery = new Choice<QuerySpec, string | z.input<typeof queryParts>>({
  forms: [queryText, queryParts],
  choose(value) {
    if (Array.isArray(value)) throw new SyntaxError('is a list; put it under any or under all');
    return [isMapping(value) ? queryParts : queryText, value];
  },
});

const webhookUrl = textAs((written) => {
  if (/^https?:\/\/\S+$/i.test(written) && URL.canParse(written)) return written;
  throw new SyntaxError('is not a webhook; write its whole http or https URL, or for mail {mail: ADDRESS, smtp: URL}');
});

const address = textAs((written) => {
  if (ADDRESS.test(written)) return written;
  throw new SyntaxError('is not a mail address; write it as in name@example.org');
});

function parseSmtpUrl(written: string): Omit<MailSettings, 'to' | 'from'> {
  const url = parseServerUrl(written.includes('://') ? written : `smtp://${written}`);
  if (!url || !/^smtps?$/.test(url.scheme) || url.hosts.length > 1 || !url.hosts[0].host || url.path)
    throw new SyntaxError('is not a mail server; write smtps://user:password@host:465, or smtp:// for port 587 or 25');
  if ([...url.query.keys()].some((name) => name !== 'tls'))
    throw new SyntaxError('has an option that is not supported; use only tls=true');
  const { scheme, user, password, tls } = url;
  const [{ host, port = scheme === 'smtps' ? 465 : user ? 587 : 25 }] = url.hosts;
  return { host, port, secure: scheme === 'smtps' || port === 465, tls, user, password };
}

const digest = new Choice<boolean | number, boolean | string>({
  forms: [flag, duration],
  choose: (value) => [flag.safeParse(value).success ? flag : duration, value],
});

const common = {
  name: text.optional().describe('Stands for it in logs. By default its kind.'),
  queries: nameList(text).default([]).describe('The queries whose matches it gets. By default all.'),
  unmatched: flag.default(false).describe('It also gets the changes that match no query.'),
  changes: nameList(oneOf(CHANGES))
    .default([...CHANGES])
    .describe('The kinds of change that it gets.'),
  digest: digest.default(false).describe('true for one message a run, or a length of time, such as 1d.'),
};

const longChannel = kinds({
  webhook: {
    main: 'url',
    shape: {
      url: webhookUrl,
      format: oneOf(ALERT_FORMATS).optional().describe('By default what the URL shows.'),
      secret: text.optional().describe("A Feishu or DingTalk bot's signing secret."),
      ...common,
    },
  },
  mail: {
    main: 'to',
    shape: {
      to: nameList(address).refine(({ length }) => length > 0, 'is empty; give at least one address'),
      smtp: textAs(parseSmtpUrl).describe('The server, as smtps://user:password@host:465.'),
      password: exactText.optional().describe("In place of the URL's."),
      from: address.optional().describe("By default the server's user, or else the first recipient."),
      ...common,
    },
  },
}).transform(({ name = '', ...given }, issues): NotifySpec => {
  const changes = given.changes as NotifySpec['changes'];
  if (given.type === 'webhook') {
    const { format = formatOf(new URL(given.url)) } = given;
    if (given.secret && (format === 'json' || !CHAT_SERVICES[format].sign))
      refuse(issues, ['secret'], 'is only for feishu and dingtalk; name the format, or remove the secret');
    return { ...given, name, changes, format };
  }
  const { smtp, password = smtp.password, from, ...rest } = given;
  if (Boolean(smtp.user) !== Boolean(password))
    refuse(issues, ['smtp'], 'needs both a user and a password, or neither; write smtps://user:password@host');
  const sender = from ?? (smtp.user && ADDRESS.test(smtp.user) ? smtp.user : rest.to[0]);
  return { ...rest, ...smtp, name, changes, password, from: sender };
});

export const channel = new Choice<NotifySpec, string | z.input<typeof longChannel>>({
  forms: [webhookUrl, longChannel],
  choose(value) {
    if (isMapping(value)) return [longChannel, value];
    return webhookUrl.safeParse(value).success ? [longChannel, { webhook: value }] : [webhookUrl, value];
  },
});

/** Waiting messages are kept under a channel's name, so they still go out once its URL or password is corrected. */
export function namedChannels(channels: NotifySpec[], queries: string[], issues: z.RefinementCtx): NotifySpec[] {
  const taken = new Set(channels.map(({ name }) => name));
  return channels.map((spec, index) => {
    const at = ['notify', index];
    for (const name of spec.queries.filter((wanted) => !queries.includes(wanted))) {
      const remedy = queries.length > 0 ? suggest(name, queries) : 'define it under watch.queries';
      refuse(issues, [...at, 'queries'], `${quote(name)} is not a query's name; ${remedy}`);
    }
    if (spec.name && channels.findIndex(({ name }) => name === spec.name) < index)
      refuse(issues, [...at, 'name'], 'is the name of another channel; give each its own');
    if (spec.name) return spec;
    const kind = spec.type === 'mail' || spec.format === 'json' ? spec.type : spec.format;
    let name: string = kind;
    for (let number = 2; taken.has(name); number++) name = `${kind} ${number}`;
    taken.add(name);
    return { ...spec, name };
  });
}
