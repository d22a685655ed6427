// The commented YAML of a new task.
import { stringify } from 'yaml';
import type { ProposedRule } from '../../crawl/discovery/patterns.js';
import type { SitePlan } from '../../crawl/discovery/plan.js';
import { escapePlaceholders } from '../../task/placeholders.js';

export interface TaskDraft extends SitePlan {
  name: string;
  /** The user name that the address had. Its password is never written. */
  user?: string;
  delayMs: number;
}

const ACTIONS = { detail: 'store', both: 'followStore', list: 'follow' } as const;
const ZONE_SOURCES = {
  times: "as the site's own times show",
  country: "going by the site's language or domain",
  machine: 'as on this machine: the site gave no sign of its own',
};
export const DEFAULT_DELAY_MS = 200;
const WATCH_LINES = [
  '# Later runs fetch only what is due, and "crawlerengine changes" shows what they found.',
  'watch: true',
];
const MAX_EXAMPLE_LENGTH = 100;

export function taskText(draft: TaskDraft): string {
  const { name, seeds, user, sitemaps, avoided, rules, ignoreParams, timeZone, delayMs } = draft;
  return [
    `# Written by "crawlerengine init" from a sample of the site. Edit it freely.`,
    ...WATCH_LINES,
    `# The zone of dates that name none, ${ZONE_SOURCES[timeZone.by]}.`,
    `timeZone: ${scalar(timeZone.id)}`,
    '',
    'crawl:',
    ...listLines('seeds', seeds),
    ...listLines('sitemaps', sitemaps),
    ...(user === undefined ? [] : ['  auth:', `    user: ${scalar(user)}`, `    password: \${SITE_PASSWORD}`]),
    '  # A pattern is a regex for the whole URL. The first that matches decides; other links are left alone.',
    '  rules:',
    ...avoidLines(avoided),
    ...rules.flatMap(ruleLines),
    ...(ignoreParams.length > 0 ? [`  ignoreParams: ${scalar(ignoreParams.join(', '))}`] : []),
    ...outputLines(name, delayMs),
  ].join('\n');
}

export function sitesTaskText(name: string, seeds: string[]): string {
  return [
    ...WATCH_LINES,
    '',
    'crawl:',
    ...listLines('seeds', seeds),
    "  # Each site's articles, lists and feeds are found when it is first crawled, and again when they move.",
    '  rules: auto',
    ...outputLines(name, DEFAULT_DELAY_MS),
  ].join('\n');
}

function outputLines(name: string, delayMs: number): string[] {
  const archive = scalar(`crawled-pages/${name}`);
  return [
    '  savers:',
    `    - pages: ${archive}`,
    '  # Milliseconds between two requests to one host.',
    `  delayMs: ${delayMs}`,
    '  # For a first look at a large site:',
    '  # maxPages: 100',
    '',
    'extract:',
    `  source: ${archive}`,
    '  rules:',
    '    - table: articles',
    '      processor: article # finds the url, title, author, date and content by itself',
    '      # For other values, put fields in its place. "crawlerengine learn" writes them from examples.',
    '      # fields:',
    '      #   url: context:URL',
    '      #   title: text://h1',
    '  sinks:',
    `    - sql: ${scalar(`sqlite:${name}.sqlite`)}`,
    '      # A page that is extracted again replaces its row.',
    '      keyColumns: url',
    '',
  ];
}

function listLines(key: string, urls: string[]): string[] {
  if (urls.length <= 1) return urls.map((url) => `  ${key}: ${scalar(url)}`);
  return [`  ${key}:`, ...urls.map((url) => `    - ${scalar(url)}`)];
}

function avoidLines(patterns: string[]): string[] {
  if (patterns.length === 0) return [];
  return [
    '    # Pages about the site or an account, which a rule below would take.',
    '    - avoid:',
    ...patterns.map((pattern) => `        - ${scalar(pattern)}`),
  ];
}

function ruleLines({ role, paging, pattern, linksWithin, urls }: ProposedRule): string[] {
  const kinds = {
    detail: 'Detail pages',
    both: 'Detail pages that lead to further ones',
    list: paging ? 'Paging' : 'Lists',
  };
  const example = urls[0].length > MAX_EXAMPLE_LENGTH ? `${urls[0].slice(0, MAX_EXAMPLE_LENGTH)}...` : urls[0];
  return [
    `    # ${kinds[role]}: ${urls.length} seen, such as ${example}`,
    `    - ${ACTIONS[role]}: ${scalar(pattern)}`,
    ...(linksWithin ? [`      linksWithin: ${scalar(linksWithin)}`] : []),
  ];
}

/** Text that stays itself, through both YAML and the filling of placeholders. */
function scalar(text: string): string {
  return stringify(escapePlaceholders(text), { lineWidth: 0, singleQuote: true }).trimEnd();
}
