// From a URL to a task that runs.

import { isIP } from 'node:net';
import { percentDecode } from '../../task/schema/values.js';
import { escapeForRule } from '../escape-regex.js';
import { webAddressOf } from '../obtain-page.js';
import { type ProposedRule, proposeRules } from './patterns.js';
import { castShapes } from './roles.js';
import { type SampleOptions, sampleSite } from './sample-site.js';
import type { Survey } from './survey.js';
import { taskText } from './task-text.js';

const DEFAULT_DELAY_MS = 200;
/** A site on this machine has no other visitors to be considerate of. */
const LOOPBACK_DELAY_MS = 20;
const MAX_AVOIDED = 12;

export interface InitOptions extends Omit<SampleOptions, 'delayMs'> {
  /** Names the task's archives and database. */
  name: string;
  /** Between requests, both now and in the task. */
  delayMs?: number;
}

export interface NewTask {
  text: string;
  rules: ProposedRule[];
  pagesSampled: number;
  /** A page to try the task on. */
  example: string;
  notes: string[];
}

/** Such as `news-example-org`. */
export function nameForSite(address: string): string {
  const { hostname } = new URL(webAddressOf(address));
  if (isIP(hostname) || !hostname.includes('.')) return 'site';
  return hostname.replace(/^www\./, '').replace(/[^a-z\d]+/g, '-');
}

/** Undefined when it was interrupted. */
export async function initTask(address: string, options: InitOptions): Promise<NewTask | undefined> {
  const { hostname } = new URL(webAddressOf(address));
  const survey = await sampleSite(address, { ...options, delayMs: options.delayMs ?? DEFAULT_DELAY_MS });
  if (survey === undefined) return undefined;
  const { username } = new URL(address);
  const { rules, notes } = rulesFor(survey);
  if (username !== '') notes.push('The password is not in the task. Set SITE_PASSWORD before you run it.');
  const isLoopback = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
  const text = taskText({
    name: options.name,
    seed: survey.start.url,
    user: username === '' ? undefined : percentDecode(username),
    avoided: choresTakenBy(rules, survey),
    rules,
    ignoreParams: [...survey.trackingParams],
    delayMs: options.delayMs ?? (isLoopback ? LOOPBACK_DELAY_MS : DEFAULT_DELAY_MS),
  });
  const stored = rules.filter(({ role }) => role !== 'list').sort((a, b) => b.urls.length - a.urls.length)[0].urls;
  const example = stored.find((url) => survey.pages.has(url)) ?? stored[0];
  return { text, rules, pagesSampled: survey.pages.size, example, notes };
}

/** There is always a rule that stores, so that the task runs. */
function rulesFor(survey: Survey): { rules: ProposedRule[]; notes: string[] } {
  const rules = proposeRules(castShapes(survey), survey.trackingParams.size > 0);
  if (rules.some(({ role }) => role !== 'list')) return { rules, notes: [] };
  if (rules.length > 0) {
    const note = 'No detail pages were found, so the task stores the lists themselves.';
    return { rules: rules.map((rule) => ({ ...rule, role: 'both' })), notes: [note] };
  }
  const { url } = survey.start;
  const note =
    'No link led to another page of the site that may be fetched, so the task stores this page alone. ' +
    'If scripts add its links, set render: true on the rule.';
  return { rules: [{ role: 'detail', paging: false, pattern: escapeForRule(url), urls: [url] }], notes: [note] };
}

function choresTakenBy(rules: ProposedRule[], survey: Survey): string[] {
  const regexes = rules.map(({ pattern }) => new RegExp(`^${pattern}$`));
  const taken = survey.chores().filter((url) => regexes.some((regex) => regex.test(url)));
  return taken.slice(0, MAX_AVOIDED).map(escapeForRule);
}
