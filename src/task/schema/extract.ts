import type { RefinementCtx } from 'zod/v3';
import type { ProcessorRule, ProcessorSpec, SourceSpec } from '../extract-task.js';
import { suggest } from '../wording.js';
import { fieldRegex, jhql, wholeRegex } from './expressions.js';
import { placePlugin, plugin, pluginKind } from './plugin.js';
import { pathOrS3Url } from './s3.js';
import { type Context, kinds, list, mapOf, nameList, oneOf, refuse, section, shortOrLong } from './shapes.js';
import { sink } from './sinks.js';
import { exactText, flag, integer, text } from './values.js';

function source(context: Context) {
  const paths = list(pathOrS3Url).default([]);
  const long = kinds({
    pages: { main: 'paths', shape: { paths } },
    warc: { main: 'paths', shape: { paths, warcMimetype: wholeRegex.optional(), httpMimetype: wholeRegex.optional() } },
    plugin: pluginKind(context),
  });
  const short = list(pathOrS3Url).transform((files): SourceSpec => ({ type: 'pages', paths: files }));
  return shortOrLong(short, long).transform(placePlugin(context));
}

const JOIN_FIELDS = flag.optional().describe('Read the fields from all pages of an article. By default false.');

function processor(context: Context) {
  const delimiter = exactText
    .transform((given) => (given === '\\t' ? '\t' : given))
    .refine(Boolean, 'is empty; remove it');
  const joinPages = flag.optional().describe('Take an article or thread on several pages as one. By default true.');
  const format = oneOf(['text', 'markdown']).default('text');
  const long = kinds({
    jhql: { main: 'expression', shape: { expression: jhql, stripScripts: flag.default(true), joinPages: JOIN_FIELDS } },
    regexp: { main: 'patterns', shape: { patterns: mapOf(fieldRegex), rawFields: list(text).default([]) } },
    identity: { shape: {} },
    pdf: { shape: {} },
    article: { main: 'format', shape: { format, joinPages } },
    thread: { main: 'format', shape: { format, joinPages } },
    items: { shape: {} },
    csv: { main: 'delimiter', shape: { delimiter: delimiter.optional() } },
    plugin: pluginKind(context),
  });
  const short = oneOf(['article', 'thread', 'items', 'identity', 'csv', 'pdf']).transform(
    (type): ProcessorSpec => (type === 'article' || type === 'thread' ? { type, format: 'text' } : { type }),
  );
  return shortOrLong(short, long).transform((spec, issues): ProcessorSpec => {
    if (spec.type !== 'regexp') return placePlugin(context)(spec, issues);
    const fields = Object.keys(spec.patterns);
    for (const name of spec.rawFields.filter((raw) => !fields.includes(raw))) {
      refuse(issues, ['rawFields'], `there is no field "${name}"; ${suggest(name, fields)}`);
    }
    return spec;
  });
}

function processorRule(context: Context) {
  return section({
    table: text.default(context.name),
    pattern: wholeRegex.optional().describe('The whole URL must match. Without it the rule suits every page.'),
    also: flag.optional().describe('It applies beside the rule that handles the page, to fill a further table.'),
    keyColumns: nameList(text).optional().describe("The key of its table, in place of the sink's."),
    fields: jhql.optional().describe('A JHQL expression: the short form of a jhql processor.'),
    stripScripts: flag.optional().describe('Whether fields are read with script and style dropped.'),
    joinPages: JOIN_FIELDS,
    processor: processor(context).optional(),
  }).transform(({ fields, stripScripts, joinPages, processor: given, ...rule }, issues): ProcessorRule => {
    const placed = { ...rule, ...context.placeOf(issues.path) };
    if (given && joinPages !== undefined)
      return refuse(issues, ['joinPages'], 'goes with fields; write it inside the processor');
    if (given && (fields ?? stripScripts) === undefined) return { ...placed, processor: given };
    if (given)
      return refuse(issues, ['processor'], 'cannot stand beside fields or stripScripts; keep one or the other');
    if (fields === undefined) return refuse(issues, [], 'the rule extracts nothing; give it fields or a processor');
    const options = { stripScripts: stripScripts ?? true, ...(joinPages && { joinPages }) };
    return { ...placed, processor: { type: 'jhql', expression: fields, ...options } };
  });
}

function refuseTwoKeys(rules: ProcessorRule[], issues: RefinementCtx): void {
  for (const [index, { table, keyColumns }] of rules.entries()) {
    const first = rules.find((rule) => rule.table === table && rule.keyColumns);
    if (keyColumns && String(keyColumns) !== String(first?.keyColumns))
      refuse(issues, [index, 'keyColumns'], `an earlier rule gives "${table}" other keyColumns; make them the same`);
  }
}

export function extractSchema(context: Context) {
  return section({
    source: source(context).optional().describe('The archives to read when the command names none.'),
    rules: list(processorRule(context))
      .superRefine(refuseTwoKeys)
      .default([])
      .describe('The first that suits a page handles it.'),
    sinks: list(sink(context)).default([]).describe('File names, database URLs or web addresses that get the rows.'),
    pipelines: list(plugin(context)).default([]).describe('Plugins that clean or drop rows.'),
    standardFields: flag.default(false).describe("Add each row's id, time, source URL and referrer."),
    reportPerProcess: integer(0)
      .transform((pages) => pages || undefined)
      .optional()
      .describe('Pages between two progress lines in the log.'),
  });
}
