// From examples of values to the JHQL that finds them.
import type { ArchivedPage } from '../../archive/page.js';
import { ELEMENT } from '../../html/tree.js';
import { ownerElement } from '../../html/xpath/nodes.js';
import type { Json } from '../../json.js';
import type { Value } from '../../sinks/sink.js';
import { type Candidate, candidatesFor } from './candidates.js';
import { choose } from './choose.js';
import { isJsonPage, jsonItemRule, jsonPlaces, jsonRule } from './json-rules.js';
import { type LearnedField, type ListCandidate, learnList, listExpression } from './lists.js';
import { locate, nearestText } from './locate.js';
import { lineageOf } from './names.js';
import { byCost, cheapestOf, spread } from './ranking.js';
import { SamplePage, type SampleScope, valuesIn } from './sample.js';
import { selectorOf } from './steps.js';
import { wordsOf } from './text.js';
import { foldTyped, parseWanted, type ValueType } from './wanted.js';

export interface Example {
  name: string;
  /** As they stand on the first page. Several make the field a list. */
  values: string[];
  type?: ValueType;
  shape?: LearnedField['shape'];
  /** The element of the first page that holds the value. */
  at?: number;
}

/** Where a field's rule finds its values on the first page. */
export interface FieldPlaces {
  name: string;
  type: ValueType;
  isList: boolean;
  /** It is found by its position, which may differ on other pages. */
  isFragile: boolean;
  elements: number[];
}

export interface Lesson {
  /** Undefined when no value was found. */
  expression: Json | undefined;
  /** What it gives on each page. */
  results: Value[];
  /** How each field was understood. */
  notes: { name: string; message: string }[];
  /** Of the fields that are in the page's markup. */
  places: FieldPlaces[];
  missing: { name: string; value: string; nearest: string | undefined }[];
}

/** The rule for one field, or for the several that share the rows of a list. */
interface Rule {
  fields: LearnedField[];
  expression: Json;
  note: string;
  places?: FieldPlaces[];
}

const MAX_OTHER_PAGES = 20;

export function learn(pages: ArchivedPage[], examples: Example[]): Lesson {
  const scopes = pages.map((page) => new SamplePage(page).whole);
  const [taught] = scopes;
  const { sample } = taught;
  const values = examples.flatMap((example) => example.values.map(foldTyped));
  const missing: Lesson['missing'] = [];
  const fields = examples.flatMap(({ name, values: typed, type, shape, at }): LearnedField[] => {
    const wanted = typed.map((value) => ({ ...parseWanted({ name, values }, value, type), at }));
    const absent = wanted.filter(
      (one) =>
        one.text !== sample.view.url &&
        jsonPlaces(sample, one).length === 0 &&
        (isJsonPage(sample) || candidatesFor(taught, one).length === 0),
    );
    missing.push(...absent.map(({ text }) => ({ name, value: text, nearest: nearestText(sample, text) })));
    return absent.length > 0
      ? []
      : [{ name, examples: wanted, shape: shape ?? (typed.length > 1 ? 'list' : undefined) }];
  });
  const isInJson = ({ examples: [first] }: LearnedField): boolean =>
    first.text !== sample.view.url && (isJsonPage(sample) || locate(taught, first).length === 0);
  const [inJson, inTree] = [fields.filter(isInJson), fields.filter((field) => !isInJson(field))];
  const others = spread(scopes.slice(1), MAX_OTHER_PAGES);
  const rules = [...learnFromJson(sample, inJson), ...learnFromTree(taught, others, inTree)].sort(
    (a, b) => fields.indexOf(a.fields[0]) - fields.indexOf(b.fields[0]),
  );
  const expression = rules.length > 0 ? assemble(rules) : undefined;
  const notes = rules.map((rule) => ({ name: rule.fields.map(({ name }) => name).join(', '), message: rule.note }));
  const places = rules.flatMap((rule) => rule.places ?? []);
  return { expression, places, results: expression === undefined ? [] : valuesIn(expression, scopes), notes, missing };
}

/** A list of objects that holds every field is the whole expression, so that each of its items becomes a row. */
function assemble(rules: Rule[]): Json {
  if (rules.length === 1 && rules[0].fields.length > 1) return rules[0].expression;
  const taken = new Set(rules.flatMap(({ fields }) => fields.map(({ name }) => name)));
  const freeName = (): string => {
    let name = 'items';
    for (let number = 2; taken.has(name); number++) name = `items${number}`;
    taken.add(name);
    return name;
  };
  return Object.fromEntries(
    rules.map(({ fields, expression }) => [fields.length > 1 ? freeName() : fields[0].name, expression]),
  );
}

function learnFromJson(sample: SamplePage, fields: LearnedField[]): Rule[] {
  const rules: Rule[] = [];
  const lists = new Map<string, { field: LearnedField; expression: Json }[]>();
  for (const field of fields) {
    const [place] = jsonPlaces(sample, field.examples[0]);
    const item =
      field.shape !== 'single' && (isJsonPage(sample) || field.shape === 'list') ? jsonItemRule(place) : undefined;
    if (item) lists.set(item.from, [...(lists.get(item.from) ?? []), { field, expression: item.expression }]);
    else
      rules.push({ fields: [field], expression: jsonRule(place), note: `${place.reading.type}, in the page's JSON` });
  }
  for (const [from, columns] of lists) {
    const select =
      columns.length === 1
        ? columns[0].expression
        : Object.fromEntries(columns.map(({ field, expression }) => [field.name, expression]));
    rules.push({
      fields: columns.map(({ field }) => field),
      expression: { _type: 'list', from, select },
      note: "a list in the page's JSON",
    });
  }
  return rules;
}

function learnFromTree(taught: SampleScope, others: SampleScope[], fields: LearnedField[]): Rule[] {
  const isOwnUrl = (field: LearnedField): boolean => field.examples[0].text === taught.sample.view.url;
  const rules: Rule[] = fields
    .filter(isOwnUrl)
    .map((field) => ({ fields: [field], expression: 'context:URL', note: "the page's address" }));
  const singles = new Map<LearnedField, Candidate>();
  for (const field of fields.filter((field) => !isOwnUrl(field))) {
    const [first] = field.examples;
    const twins = fields.filter((other) => other !== field && other.examples[0].text === first.text);
    singles.set(field, choose(apartFrom(twins, candidatesFor(taught, first)), taught, others, first) as Candidate);
  }
  const isLoneField = singles.size === 1;
  for (;;) {
    const open = [...singles.keys()].filter(({ shape }) => shape !== 'single');
    const seeds = open.filter((field) => field.shape === 'list' || singles.get(field)?.path.isFragile);
    // A field with a sure place of its own joins a list only if that place is in the row.
    const placeOf = (field: LearnedField): number | undefined =>
      seeds.includes(field) ? undefined : singles.get(field)?.spot.node;
    const otherFields = open.map((field) => ({ ...field, place: placeOf(field) }));
    const fieldsBeside = (seed: LearnedField): LearnedField[] => otherFields.filter(({ name }) => name !== seed.name);
    const lists = seeds.flatMap((seed) => learnList(taught, others, seed, fieldsBeside(seed)) ?? []);
    const list = cheapestOf(lists.filter((one) => isMeant(one, isLoneField)));
    if (!list) break;
    const members = fields.filter((field) => list.columns.some((column) => column.field.name === field.name));
    rules.push({
      fields: members,
      expression: listExpression(list, members),
      note: describeList(list),
      places: list.columns.flatMap(({ field, candidate }) =>
        candidate ? placesOf(field, candidate, list.set.rows, true) : [],
      ),
    });
    for (const field of members) singles.delete(field);
  }
  for (const [field, candidate] of singles) {
    const caveat =
      field.shape === 'list' ? '; its values are not in the rows of one list, so this finds only the first' : '';
    rules.push({
      fields: [field],
      expression: candidate.expression,
      note: describe(candidate) + caveat,
      places: [placesOf(field, candidate, [taught], false)],
    });
  }
  return rules;
}

function placesOf(
  { name }: LearnedField,
  { path, reading }: Candidate,
  scopes: SampleScope[],
  isList: boolean,
): FieldPlaces {
  const elements = scopes.flatMap(({ sample, node }) =>
    sample.select(selectorOf(path), node).map((found) => {
      const owner = ownerElement(sample.tree, found);
      return sample.tree.kind(owner) === ELEMENT ? owner : sample.tree.parent(owner);
    }),
  );
  return { name, type: reading.type, isList, isFragile: !isList && Boolean(path.isFragile), elements };
}

/** When fields happen to have one value, a place that is named after one of them is not the others'. */
function apartFrom(twins: LearnedField[], candidates: Candidate[]): Candidate[] {
  const names = twins.flatMap(({ name }) => wordsOf(name));
  const isTheirs = ({ path }: Candidate): boolean =>
    wordsOf(path.xpath.match(/'[^']*'/g)?.join() ?? '').some(
      (word) => word.length > 3 && names.some((name) => name.startsWith(word)),
    );
  return candidates.map((one) => (isTheirs(one) ? { ...one, cost: one.cost + 4 } : one)).sort(byCost);
}

/** Whether a list is what the user had in mind, when they did not say. */
function isMeant({ set, columns }: ListCandidate, isLoneField: boolean): boolean {
  const [{ field, filled, candidate }] = columns;
  if (field.shape === 'list') return true;
  const { sample, node } = set.row;
  const isTrail = /crumb|position|location/i.test(lineageOf(sample, node).split('/').slice(-4).join());
  const isProse =
    sample.tree.name(node) === 'p' && (candidate?.spot.body !== undefined || sample.foldedText(node).length > 80);
  // As a bar of links that is both above and below the text.
  const isCopy =
    new Set(columns.flatMap(({ expression }) => valuesIn(expression, set.rows).map(String))).size <= columns.length;
  if (isTrail || isProse || isCopy || filled < 0.7) return false;
  if (columns.length > 1) return set.alike >= (sample.tree.attribute(node, 'class') ? 2 : 3);
  const isPlural = /[^su]s$|list|^tag$|^keyword$|列表|标签/i.test(field.name);
  return isPlural ? set.alike >= 2 : isLoneField && set.alike >= 3;
}

function describeList({ set, columns }: ListCandidate): string {
  const isGuess = columns.every(({ field }) => field.shape !== 'list');
  const advice = isGuess ? `; for one value only, write --field ${columns[0].field.name}:single=...` : '';
  return `a list${columns.length > 1 ? ' of objects' : ''}, from the rows ${set.selector}${advice}`;
}

function describe({ reading, spot, path, rival }: Candidate): string {
  const { dateFormat, grep } = reading.properties;
  const what = spot.date
    ? `a date${dateFormat ? ` written as ${dateFormat}` : ''}`
    : spot.number
      ? 'a number'
      : reading.type === 'url'
        ? 'an address'
        : 'text';
  const extent = spot.body ? ', the whole body that starts with the value' : grep ? ', cut out of a longer text' : '';
  const means = path.isLabelled
    ? 'the label beside it'
    : path.isFragile
      ? 'its position, which may differ on other pages'
      : 'its markup';
  const doubt = rival ? `; it is also at ${rival}, which gives other values on the further pages` : '';
  return `${what}${extent}, found by ${means}${doubt}`;
}
