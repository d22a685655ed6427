// What the authoring routes take, beside a job's own properties.
import { z } from 'zod';
import { PICK_TYPES } from '../../authoring/point/picks.js';
import { RULE_ACTIONS } from '../../authoring/point/write-task.js';
import { checkedText, type JobInput, parseBody, parseJobInput } from '../../jobs/job-input.js';
import { parseWebUrl } from '../../task/schema/values.js';

const MAX_SITES = 1000;
const MAX_SAMPLE_URLS = 12;
const MAX_PICKS = 50;

const url = checkedText((text) => {
  if (!/^https?:\/\//i.test(text)) throw new Error('give an address that starts with http:// or https://');
  parseWebUrl(text);
});
const index = z.int().min(0);

const pick = z.strictObject({
  name: z
    .string()
    .regex(/^\p{L}[\p{L}\p{N}_]{0,63}$/u, 'use up to 64 letters, digits and underscores, starting with a letter'),
  page: index,
  element: index,
  text: z.string().max(2000).optional(),
  type: z.enum(PICK_TYPES).optional(),
  shape: z.enum(['list', 'single']).optional(),
});

const picks = z
  .array(pick)
  .max(MAX_PICKS)
  .refine((all) => new Set(all.map(({ name }) => name.toLowerCase())).size === all.length, 'two have the same name');

export const INPUTS = {
  init: z.looseObject({ urls: z.array(url).min(1).max(MAX_SITES) }),
  rule: z.looseObject({ pattern: z.string().min(1), action: z.enum(RULE_ACTIONS) }),
  sample: z.looseObject({ urls: z.array(url).max(MAX_SAMPLE_URLS).default([]) }),
  show: z.looseObject({ page: index }),
  processor: z.looseObject({ processor: z.enum(['article', 'thread', 'items']) }),
  examples: z.looseObject({
    urls: z.array(url).min(1).max(MAX_SAMPLE_URLS),
    fields: z.array(z.string()).min(1).max(MAX_PICKS),
  }),
  query: z.strictObject({
    name: z
      .string()
      .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,63}$/u, 'use up to 64 letters, digits, spaces, dots and hyphens'),
    query: z.string().trim().min(1).max(2000),
  }),
  /** The task's schema checks the rest. */
  channel: z.object({ channel: z.record(z.string(), z.union([z.string(), z.boolean(), z.array(z.string())])) }),
  learn: z.looseObject({ picks, keep: z.boolean().default(true) }),
};

/** The route's own properties, and the job that the others describe. */
export function parseInput<Schema extends z.ZodObject>(schema: Schema, body: unknown): [z.output<Schema>, JobInput] {
  const parsed = parseBody(schema, body);
  const others = Object.entries(parsed).filter(([name]) => !Object.hasOwn(schema.shape, name));
  return [parsed, parseJobInput(Object.fromEntries(others))];
}
