// A login form, filled in as a browser would send it.
import { randomUUID } from 'node:crypto';
import type { CheerioAPI } from 'cheerio';
import { PageView } from '../../extract/page-view.js';
import { decodeText } from '../../http/charset.js';
import type { HttpRequest, HttpResponse } from '../../http/exchange.js';
import { encodeQuery } from '../../http/legacy-charsets.js';
import { LinkResolver } from '../../http/url.js';
import type { LoginSpec } from '../../task/crawl-task.js';

const PASSWORD_INPUT = 'input[type="password" i]';
const SUBMIT_BUTTON = 'input[type="submit" i], button:not([type]), button[type="submit" i]';

type Field = [name: string, value: string];

/** Logging in cannot work as the task describes it. The message never holds a value of the form. */
export class LoginRefused extends Error {}

export interface Form {
  page: string;
  action: string | undefined;
  method: string;
  multipart: boolean;
  charset: string;
  /** What it would send untouched. */
  defaults: Field[];
  /** The same without its button. */
  values: Field[];
  /** Of all its controls. */
  names: string[];
  passwordNames: string[];
}

/** The page's form that `spec` picks, or else of those with a password field, the best fit for `spec.fields`. */
export function findForm(url: string, response: HttpResponse, spec: LoginSpec, encoding?: string): Form | undefined {
  const { text, charset } = decodeText(response.body, response.headers['content-type'], encoding);
  const { $ } = new PageView({ url, headers: {}, body: text });
  const elements = $(spec.form ?? PASSWORD_INPUT).closest('form');
  const forms = elements.toArray().map((element) => readForm($, $(element), url, charset));
  const fit = ({ names, passwordNames }: Form): number =>
    Object.keys(spec.fields).filter((name) => names.includes(name)).length - passwordNames.length / 100;
  return forms.sort((a, b) => fit(b) - fit(a))[0];
}

/** Whether a response holds `form` again, or one that asks for the same. */
export function showsForm({ body }: HttpResponse, form: Form): boolean {
  // Few pages get past this, so few are parsed.
  if (form.passwordNames.length === 0 || !/type\s*=\s*["']?password/i.test(body.toString('latin1'))) return false;
  const { $ } = new PageView({ url: form.page, headers: {}, body });
  const asked = (names: string[]): string => [...new Set(names)].sort().join();
  return $(PASSWORD_INPUT)
    .closest('form')
    .toArray()
    .map((element) => readForm($, $(element), form.page, form.charset))
    .some(
      ({ names, passwordNames }) => asked(passwordNames) === asked(form.passwordNames) && sharesMost(names, form.names),
    );
}

/** Throws LoginRefused for a form that would not log in, or would give the password away. */
export function submissionOf(form: Form, spec: LoginSpec): HttpRequest {
  const { action, passwordNames, names } = form;
  if (!action || form.method !== 'post') {
    throw new LoginRefused('its form is not sent by POST, so a script probably sends it; log in with steps');
  }
  if (!mayReceive(action, spec)) {
    const { origin } = new URL(action);
    const remedy = origin === new URL(form.page).origin ? `url: ${form.page}` : `form: 'form[action*="${origin}"]'`;
    throw new LoginRefused(`its form would send the password to ${origin}; if you trust that site, set ${remedy}`);
  }
  if (passwordNames.length > 0 && !passwordNames.some((name) => Object.hasOwn(spec.fields, name))) {
    throw new LoginRefused(`fields has no value for "${passwordNames[0]}"; the form's fields are: ${names.join(', ')}`);
  }
  const fields = [
    ...form.defaults.filter(([name]) => !Object.hasOwn(spec.fields, name)),
    ...Object.entries(spec.fields),
  ];
  const { type, body } = form.multipart ? multipart(fields) : urlEncoded(fields, form.charset);
  const headers = { 'content-type': type, origin: new URL(form.page).origin };
  return { url: action, method: 'POST', headers, body, referer: form.page };
}

/** The password goes to the origin of the task's `url`, to that host over https, or to an origin that `form` names. */
export function mayReceive(url: string, spec: LoginSpec): boolean {
  const { origin } = new URL(url);
  const named = [spec.url, spec.url.replace(/^http:/, 'https:'), ...(spec.form?.match(/https?:\/\/[^\s"']+/g) ?? [])];
  return named.some((address) => URL.parse(address)?.origin === origin);
}

export function readForm($: CheerioAPI, form: ReturnType<CheerioAPI>, page: string, pageCharset: string): Form {
  const resolver = new LinkResolver();
  const base = resolver.baseOf(page, $('base[href]').attr('href'));
  const namesOf = (selector: string): string[] => [
    ...new Set(
      form
        .find(selector)
        .toArray()
        .flatMap((control) => $(control).attr('name') || []),
    ),
  ];
  const defaults = form.serializeArray().map(({ name, value }): Field => [name, value]);
  const { name, value = '' } = form.find(SUBMIT_BUTTON).first().attr() ?? {};
  const action = form.attr('action')?.trim();
  return {
    page,
    action: action ? resolver.resolve(action, base, pageCharset) : page,
    method: form.attr('method')?.trim().toLowerCase() ?? 'get',
    multipart: /multipart/i.test(form.attr('enctype') ?? ''),
    charset: /utf-?8/i.test(form.attr('accept-charset') ?? '') ? 'utf-8' : pageCharset,
    defaults: name ? [...defaults, [name, value]] : defaults,
    values: defaults,
    names: namesOf('input, select, textarea, button'),
    passwordNames: namesOf(PASSWORD_INPUT),
  };
}

/** A form for a new password or a new account has other fields besides. */
function sharesMost(names: string[], others: string[]): boolean {
  return names.filter((name) => others.includes(name)).length * 2 > Math.max(names.length, others.length);
}

export function urlEncoded(fields: Field[], charset: string): { type: string; body: string } {
  // A page of plain ASCII with no label is read as windows-1252, though its server nearly always expects UTF-8.
  const isLegacy = !/^(?:utf-|windows-1252)/.test(charset);
  const encode = (text: string): string =>
    Array.from(Buffer.from(text).toString(), (character) =>
      isLegacy && character > '\x7f' ? encodeQuery(character, charset) : encodeURIComponent(character),
    ).join('');
  return {
    type: 'application/x-www-form-urlencoded',
    body: fields.map((field) => field.map(encode).join('=')).join('&'),
  };
}

function multipart(fields: Field[]): { type: string; body: string } {
  const boundary = randomUUID();
  const parts = fields.map(([name, value]) => {
    const quoted = name.replace(/["\r\n]/g, encodeURIComponent);
    return `--${boundary}\r\nContent-Disposition: form-data; name="${quoted}"\r\n\r\n${value}\r\n`;
  });
  return { type: `multipart/form-data; boundary=${boundary}`, body: `${parts.join('')}--${boundary}--\r\n` };
}
