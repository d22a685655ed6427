// From the elements that were pointed at to the fields of a task's rule.
import type { ArchivedPage } from '../../archive/page.js';
import { joins } from '../../extract/multi-page/join.js';
import { isEmpty, isFields } from '../../extract/values.js';
import { UrlPattern } from '../../java/url-pattern.js';
import type { Json } from '../../json.js';
import type { ProcessorRule } from '../../task/extract-task.js';
import type { Task } from '../../task/task.js';
import { type Example, type FieldPlaces, type Lesson, learn } from '../learn/learn.js';
import { SamplePage } from '../learn/sample.js';
import { exampleOf, type FieldPick } from './picks.js';
import type { RuleChange } from './write-task.js';

type Fields = Record<string, Json>;

export interface Pointed {
  /** Undefined when no value was found. */
  change?: RuleChange;
  /** The task with that change. */
  task: Task;
  /** A pick that is not here has no value that a rule can find. */
  places: FieldPlaces[];
  /** The names of the fields that the rule has now, which a change can keep. */
  existing: string[];
}

const isList = (expression: Json | undefined): expression is Fields =>
  isFields(expression) && expression._type === 'list';

export function learnPicks(task: Task, pages: ArchivedPage[], picks: FieldPick[], keep: boolean): Pointed {
  const rules = task.extract?.rules ?? [];
  const ruleOf = ({ url }: ArchivedPage): number =>
    rules.findIndex(
      ({ pattern, processor }) => processor.type !== 'pdf' && (!pattern || new UrlPattern(pattern).matches(url)),
    );
  const taught = [...new Set(picks.map(({ page }) => page))];
  const found = ruleOf(pages[taught[0] ?? 0]);
  const alikePages = pages.filter((page) => ruleOf(page) === found);
  const picksOn = (index: number): FieldPick[] => picks.filter(({ page }) => page === index);
  const lessons = taught.map((index) => lessonOf(pages[index], alikePages, picksOn(index), taught.length === 1));
  const { processor } = rules[found] ?? {};
  const old =
    processor?.type === 'jhql' && isFields(processor.expression) && !processor.expression._type
      ? (processor.expression as Fields)
      : {};
  const pointed = { task, places: lessons.flatMap(({ places }) => places), existing: Object.keys(old) };
  const learned = lessons.flatMap(({ expression }) => (expression as Fields | undefined) ?? []);
  if (learned.length === 0) return pointed;

  const givesRows = learned.length === 1 && isList(learned[0]);
  const merges = keep && !givesRows && pointed.existing.length > 0;
  const named = learned.map((part, index) => (isList(part) ? { [`items${index || ''}`]: part } : part));
  const fields: Fields = givesRows ? learned[0] : Object.assign(merges ? {} : { url: 'context:URL' }, ...named);
  const rule = found < 0 ? rules.length : found;
  const pattern = found < 0 && rules.length > 0 ? '.*' : undefined;
  const changed: ProcessorRule = {
    ...(rules[found] ?? { table: task.name, pattern }),
    processor: {
      stripScripts: true,
      ...(processor?.type === 'jhql' && processor),
      type: 'jhql',
      expression: merges ? { ...old, ...fields } : fields,
    },
  };
  const extract = {
    sinks: [],
    pipelines: [],
    standardFields: false,
    ...task.extract,
    rules: rules.toSpliced(rule, 1, changed),
  };
  // The pages of an article stay one row.
  const joinPages = !givesRows && processor?.type === 'article' && joins(processor);
  return {
    ...pointed,
    change: { rule, pattern, to: { fields, ...(joinPages && { joinPages }) }, merges },
    task: { ...task, extract },
  };
}

/** `isAll` when these are all the picks, so that a list of theirs may become the rows. */
function lessonOf(page: ArchivedPage, alikePages: ArchivedPage[], given: FieldPick[], isAll: boolean): Lesson {
  const sample = new SamplePage(page);
  const picks = inOneItem(sample, page, given);
  const pages = [page, ...alikePages.filter((other) => other !== page)];
  const examples = picks.flatMap((pick) => exampleOf(sample, pick) ?? []);
  const lesson = learn(pages, examples);
  const { expression, places } = lesson;
  const only = isFields(expression) && places.length === 1 ? (expression as Fields)[places[0].name] : undefined;
  if (!isAll || !(isList(expression) || isList(only))) return lesson;
  const rows = isList(only) ? { ...only, select: { [places[0].name]: only.select } } : expression;
  return withLinks(sample, pages, picks, examples) ?? { ...lesson, expression: rows };
}

/** `learn` wants the fields of a list from one item, and people click wherever they like. */
function inOneItem(sample: SamplePage, page: ArchivedPage, picks: FieldPick[]): FieldPick[] {
  if (picks.length < 2) return picks;
  const { tree } = sample;
  const likes = picks.map((pick) => {
    const example = exampleOf(sample, pick);
    const [places] = example ? learn([page], [example]).places : [];
    return places?.isList ? places.elements : [];
  });
  const first = likes.findIndex(({ length }) => length > 1);
  if (first < 0) return picks;
  const inside = (outer: number) => (node: number) => node >= outer && node < tree.end(outer);
  const { element } = picks[first];
  const item =
    sample.ancestors(element).findLast((outer) => likes[first].filter(inside(outer)).length === 1) ?? element;
  return picks.map((pick, index) =>
    pick.text || inside(item)(pick.element)
      ? pick
      : { ...pick, element: likes[index].find(inside(item)) ?? pick.element },
  );
}

/** The list with each item's link as `url`, if each has its own: a row is then known again when the item moves. */
function withLinks(
  sample: SamplePage,
  pages: ArchivedPage[],
  picks: FieldPick[],
  examples: Example[],
): Lesson | undefined {
  if (picks.some(({ name }) => name === 'url')) return undefined;
  const [link] = picks.flatMap((pick) => exampleOf(sample, { ...pick, name: 'url', type: 'link' }) ?? []);
  if (!link) return undefined;
  const lesson = learn(
    pages,
    [link, ...examples].map((example) => ({ ...example, shape: 'list' })),
  );
  const [rows] = lesson.results;
  if (!isList(lesson.expression) || !Array.isArray(rows)) return undefined;
  const urls = rows.map((row) => (isFields(row) ? row.url : null));
  return new Set(urls).size === urls.length && !urls.some(isEmpty) ? lesson : undefined;
}
