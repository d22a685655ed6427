// Seeds and filter rules: what is requested, and how.
import type { z } from 'zod/v3';
import type { Action, FilterRule, RequestShape, Seed } from '../crawl-task.js';
import { cssSelector, jhql, jsonPath, nodeSelector, wholeRegex } from './expressions.js';
import { Choice, type Context, list, mapOf, nameList, oneOf, refuse, section, shortOrLong } from './shapes.js';
import { steps } from './steps.js';
import { count, exactText, flag, headers, integer, json, parseWebUrl, text, textAs, token } from './values.js';

/** The property that gives a rule its patterns and its action at once. */
export const ACTION_OF = { store: 'STORE', follow: 'FOLLOW', followStore: 'FOLLOW_STORE', avoid: 'AVOID' } as const;

const requestShape = {
  method: token.transform((method) => method.toUpperCase()).optional(),
  headers: headers.optional(),
  form: mapOf(exactText).optional().describe('A body of form fields.'),
  json: json.optional().describe('A JSON body.'),
};

function checkBody({ method, form, json: body }: RequestShape, issues: z.RefinementCtx): void {
  if (form && body !== undefined) refuse(issues, ['json'], 'a request has one body; remove form or json');
  if (body !== undefined && method === 'GET') refuse(issues, ['method'], 'GET sends no body; use POST');
}

/** A URL that may still hold date marks, and so is normalised later. */
export const markedUrl = textAs((url) => {
  parseWebUrl(url.replace(/#[^#]+#/g, '1'));
  return url;
});

export function seed({ placeOf }: Context) {
  const bare = markedUrl.transform((url): Seed => ({ url }));
  return shortOrLong(bare, section({ url: markedUrl, ...requestShape })).transform((given, issues): Seed => {
    checkBody(given, issues);
    return { ...given, ...placeOf(issues.path) };
  });
}

const paging = section({
  next: jsonPath.optional().describe("A JSONPath to the next page's URL or cursor."),
  param: text.optional().describe('The parameter that takes the cursor, or counts up.'),
  step: count.default(1),
}).refine(({ next, param }) => next ?? param, 'says nothing of the next page; give next, param or both');

const mediaType = textAs((type) => {
  if (/^(\*|[\w.+-]+)\/[\w.+*-]+$/.test(type)) return type.toLowerCase();
  throw new SyntaxError('is not a media type; write one such as application/pdf or image/*');
});

const patterns = list(wholeRegex, 1).optional();

const ruleProperties = section({
  store: patterns.describe('Store the pages whose whole URL matches.'),
  follow: patterns.describe('Follow their links.'),
  followStore: patterns.describe('Store them and follow their links.'),
  avoid: patterns.describe('Never request them.'),
  pattern: patterns,
  patterns,
  action: oneOf<Action>(Object.values(ACTION_OF)).optional(),
  negative: flag.default(false).describe('Apply to the URLs that do not match.'),
  priority: integer().optional().describe("Higher goes first, among one host's URLs."),
  types: nameList(mediaType).optional().describe('Media types to store beside HTML and XML.'),
  linksWithin: nodeSelector.optional().describe('Take only the links inside this XPath, or css: selector.'),
  jsonLinks: list(jsonPath).optional().describe('JSONPaths to the links of a JSON response.'),
  linkTemplate: text.refine((template) => template.includes('{}'), 'has no {}; put it where the value goes').optional(),
  paging: paging.optional(),
  carry: mapOf(jhql).optional().describe('JHQL fields, read at each link, that become headers of the linked page.'),
  render: flag.optional().describe('Load the page in Chromium.'),
  waitFor: cssSelector.optional().describe('A CSS selector that a rendered page must show first.'),
  steps: steps.optional().describe('What to do on a rendered page: scroll, click, fill or wait.'),
  ...requestShape,
});

/** The links that a page does not mark `nofollow`. */
export const UNMARKED_LINKS = 'css:a:not([rel~=nofollow])';

/** One for each thing that a found rule can do. */
const AUTO_RULES = [
  { action: 'STORE' as const },
  ...(['FOLLOW_STORE', 'FOLLOW'] as const).flatMap((action) => [{ action }, { action, linksWithin: UNMARKED_LINKS }]),
].map((rule): FilterRule => ({ ...rule, patterns: ['(?!)'], negative: false, auto: true }));

export function filterRules(context: Context) {
  const [auto, rule] = [oneOf(['auto']).describe("Find each seed's articles and lists."), filterRule(context)];
  const item = new Choice<'auto' | FilterRule, 'auto' | z.input<typeof rule>>({
    forms: [auto, rule],
    choose: (value) => [typeof value === 'string' && /^\s*auto/i.test(value) ? auto : rule, value],
  });
  return list(item).transform((given, issues) => {
    const at = given.indexOf('auto');
    if (at >= 0 && at < given.length - 1)
      refuse(issues, [at], 'auto takes what the other rules leave; move it to the end');
    return given.flatMap((each) => (each === 'auto' ? AUTO_RULES : each));
  });
}

function filterRule({ placeOf }: Context) {
  return ruleProperties.transform((given, issues): FilterRule => {
    const { store, follow, followStore, avoid, pattern, patterns, action, ...options } = given;
    const forms = Object.entries(ACTION_OF).map(([key, action]) => ({
      action,
      patterns: given[key as keyof typeof ACTION_OF],
    }));
    const long = {
      action: action ?? 'FOLLOW',
      patterns: (pattern ?? patterns) && [...(pattern ?? []), ...(patterns ?? [])],
    };
    const [chosen, another] = [...forms, long].filter((form) => form.patterns);
    if (!chosen?.patterns) return refuse(issues, [], 'the rule has no pattern; add one');
    if (another || (action && chosen !== long)) refuse(issues, [], 'the rule has two actions; make it two rules');
    for (const name of ['waitFor', 'steps'] as const)
      if (options[name] && options.render === undefined) refuse(issues, [name], 'needs a browser; set render to true');
    if (options.linkTemplate && !options.jsonLinks) refuse(issues, ['linkTemplate'], 'has no values; add jsonLinks');
    checkBody(options, issues);
    return { patterns: chosen.patterns, action: chosen.action, ...options, ...placeOf(issues.path) };
  });
}
