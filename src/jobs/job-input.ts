// A job as a client describes it.

import { z } from 'zod';
import { messageOf } from '../errors.js';
import type { PageSelection } from '../history/forget.js';
import { UrlPattern } from '../java/url-pattern.js';
import { nearestName } from '../nearest-name.js';
import { Refusal } from './refusal.js';

/** It becomes the name of a folder, on any system. */
const NAME = /^(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}(?<!\.)$/iu;

const name = z
  .string()
  .regex(NAME, 'use up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or digit');

/** Text that `check` takes without throwing. */
export function checkedText(check: (text: string) => unknown): z.ZodString {
  return z.string().superRefine((text, context) => {
    try {
      check(text);
    } catch (error) {
      context.addIssue(messageOf(error));
    }
  });
}

const schedule = z.strictObject({
  cron: z.string().trim().max(200),
  timeZone: z.string().optional(),
  missed: z.enum(['once', 'skip']).default('once'),
});

const edge = z.strictObject({
  job: name,
  mode: z.enum(['serial', 'parallel']).default('serial'),
  links: checkedText((pattern) => new UrlPattern(pattern)).optional(),
  field: z.string().min(1).optional(),
});

const jobInput = z.strictObject({
  name: name.optional(),
  task: z.string().optional(),
  define: z.record(z.string(), z.string()).optional(),
  schedule: schedule.nullable().optional(),
  after: z.array(edge).max(100).optional(),
  nodes: z.union([z.int().min(1).max(1000), z.array(z.string().min(1).max(100)).min(1)]).optional(),
  /** The change is refused unless this is still the job's `updatedAt`. */
  ifUpdatedAt: z.int().optional(),
});

const pageSelection = z.strictObject({
  urls: z.array(z.string()).optional(),
  patterns: z.array(z.string()).optional(),
  run: z.union([z.int().min(1), z.literal('last')]).optional(),
});

/** What is left out stays as it is or, in a new job, takes its default. */
export type JobInput = z.output<typeof jobInput>;

export const parseJobInput = (body: unknown): JobInput => parseBody(jobInput, body, 'the job');

export const parsePageSelection = (body: unknown): PageSelection => parseBody(pageSelection, body);

export function parseBody<Schema extends z.ZodObject>(
  schema: Schema,
  body: unknown,
  whole = 'the body',
): z.output<Schema> {
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const known = [schema, schedule, edge].flatMap(({ shape }) => Object.keys(shape));
  const faults = parsed.error.issues.map((issue) => {
    const meant = issue.code === 'unrecognized_keys' && nearestName(issue.keys[0], known);
    return `${issue.path.join('.') || whole}: ${issue.message}${meant ? `; did you mean "${meant}"?` : ''}`;
  });
  throw new Refusal('invalid', faults.join('\n'));
}
