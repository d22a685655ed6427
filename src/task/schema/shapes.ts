// The building blocks of the validator. Zod's unions report every form that a value fails, so these look at the
// value, choose the one form that was meant, and report only its problems.
// `zod/v3` is the same package's older API, which loads in a quarter of the time.
import { z } from 'zod/v3';
import type { Place } from '../../errors.js';
import type { Json } from '../../json.js';
import { nearestName } from '../../nearest-name.js';
import { quote, suggest } from '../wording.js';
import { BLANK, BROKEN, Literal, type Path } from '../written.js';

export type Schema<Output, Input> = z.ZodType<Output, z.ZodTypeDef, Input>;
export type JsonSchema = Record<string, Json>;
export type Mapping = Record<string, unknown>;

/** What the meaning of a task depends on, beside its text. */
export interface Context {
  name: string;
  /** Where a plugin's relative path starts. */
  folder: string;
  now: Date;
  timeZone?: string;
  seedsOptional?: boolean;
  allowPlugins?: boolean;
  placeOf(path: Path): { place?: Place };
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Literal);
}

/** Reports a problem at `path` below the value in hand. */
export function refuse(issues: z.RefinementCtx, path: Path, message: string): never {
  issues.addIssue({ code: 'custom', path, message });
  return z.NEVER;
}

/** Fails on a broken value, with an empty message that `validate` leaves out. */
export function requireSound<Value>(value: Value): Value {
  if (value === BROKEN) throw new SyntaxError('');
  return value;
}

function attempt<Output>(input: z.ParseInput, parse: () => z.ParseReturnType<Output>): z.ParseReturnType<Output> {
  try {
    requireSound(input.data);
    if (input.data === undefined) throw new SyntaxError('is missing; add it');
    return parse();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    input.parent.common.issues.push({ code: 'custom', path: input.path, message: error.message });
    return z.INVALID;
  }
}

interface LeafDef<Output> extends z.ZodTypeDef {
  jsonSchema: JsonSchema;
  /** Throws a SyntaxError worded for users. */
  read(value: unknown, path: Path): Output;
}

/** A value that one function reads. */
export class Leaf<Output, Input> extends z.ZodType<Output, LeafDef<Output>, Input> {
  _parse(input: z.ParseInput): z.ParseReturnType<Output> {
    return attempt(input, () => z.OK(this._def.read(input.data, input.path)));
  }
}

interface ChoiceDef extends z.ZodTypeDef {
  /** Every accepted form, for the JSON Schema. */
  forms: z.ZodTypeAny[];
  /** The form meant and the value to give it. Throws a SyntaxError worded for users. */
  choose(value: unknown): [z.ZodTypeAny, unknown];
}

/** A value that has several spellings. */
export class Choice<Output, Input> extends z.ZodType<Output, ChoiceDef, Input> {
  _parse(input: z.ParseInput): z.ParseReturnType<Output> {
    return attempt(input, () => {
      const [form, data] = this._def.choose(input.data);
      return form._parse({ data, path: input.path, parent: input.parent });
    });
  }
}

type ObjectOf<Shape extends z.ZodRawShape> = z.ZodObject<Shape>;
export type Section<Shape extends z.ZodRawShape> = Schema<z.output<ObjectOf<Shape>>, z.input<ObjectOf<Shape>>>;

/** Named properties. One that is left empty is unset, and an unknown one is refused. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): Section<Shape> {
  const known = Object.keys(shape);
  const unknown = new Leaf({
    jsonSchema: {},
    read(_, path) {
      const name = String(path.at(-1));
      if (/[:=]/.test(name)) throw new SyntaxError('write a colon and a space between a name and its value');
      throw new SyntaxError(`unknown property; ${suggest(name, known)}`);
    },
  });
  const object = z.object(shape).catchall(unknown);
  return new Choice({
    forms: [object],
    choose(value) {
      if (!isMapping(value)) throw new SyntaxError(`expected properties here, such as ${known.slice(0, 3).join(', ')}`);
      const isUnset = ([key, item]: [string, unknown]): boolean =>
        item === undefined || ((item === null || item === BLANK) && known.includes(key));
      return [object, Object.fromEntries(Object.entries(value).filter((entry) => !isUnset(entry)))];
    },
  });
}

/** A list, or a single value that stands for a list of one. */
export function list<Output, Input>(item: Schema<Output, Input>, least = 0): Schema<Output[], Input | Input[]> {
  const array = z.array(item).min(least, 'is empty; give at least one value');
  return new Choice({ forms: [item, array], choose: (value) => [array, Array.isArray(value) ? value : [value]] });
}

/** A list of names, which may also be one text with commas. */
export function nameList(name: Schema<string, string>): Schema<string[], string | string[]> {
  const names = list(name);
  return new Choice({
    forms: [names],
    choose: (value) => [names, typeof value === 'string' ? value.split(',') : value],
  });
}

/** Names of the user's choosing, each with a value. */
export function mapOf<Output, Input>(
  item: Schema<Output, Input>,
  key: Schema<string, string> = z.string(),
): Schema<Record<string, Output>, Record<string, Input>> {
  const record = z.record(key, item);
  return new Choice({
    forms: [record],
    choose(value) {
      if (!isMapping(value)) throw new SyntaxError('expected a map of names to values');
      return [record, value];
    },
  });
}

/** `long` for a value with properties, and `short` for any other. */
export function shortOrLong<Short extends z.ZodTypeAny, Long extends z.ZodTypeAny>(
  short: Short,
  long: Long,
): Schema<z.output<Short> | z.output<Long>, z.input<Short> | z.input<Long>> {
  return new Choice({ forms: [short, long], choose: (value) => [isMapping(value) ? long : short, value] });
}

interface Kind {
  shape: z.ZodRawShape;
  /** The property that the kind's own name stands for: `pages: out` is `type: pages` with `baseDir: out`. */
  main?: string;
}

type KindOutput<Name, K extends Kind> = { type: Name } & z.output<ObjectOf<K['shape']>>;
type KindInput<Name extends PropertyKey, K extends Kind, Input = z.input<ObjectOf<K['shape']>>> =
  | ({ type: Name } & Input)
  | (K['main'] extends keyof Input ? Record<Name, Input[K['main']]> & Omit<Input, K['main']> : never);

export type Kinds<Table extends Record<string, Kind>> = Schema<
  { [Name in keyof Table]: KindOutput<Name, Table[Name]> }[keyof Table],
  { [Name in keyof Table]: KindInput<Name, Table[Name]> }[keyof Table]
>;

/** One of several kinds, told by `type` or by a property named after the kind. */
export function kinds<const Table extends Record<string, Kind>>(table: Table): Kinds<Table> {
  const names = Object.keys(table);
  const long = new Map<string, z.ZodTypeAny>();
  const short = new Map<string, z.ZodTypeAny>();
  for (const [type, { shape, main }] of Object.entries<Kind>(table)) {
    long.set(type, section({ type: oneOf([type]), ...shape }));
    if (main === undefined) continue;
    const { [main]: mainSchema, ...others } = shape;
    const form = section<z.ZodRawShape>({ [type]: mainSchema, ...others });
    short.set(
      type,
      form.transform(({ [type]: value, ...rest }) => ({
        type,
        ...(value !== undefined && { [main]: value }),
        ...rest,
      })),
    );
  }
  return new Choice({
    forms: [...short.values(), ...long.values()],
    choose(value) {
      const keys = isMapping(value) ? Object.keys(value) : [];
      const isLong = isMapping(value) && keys.includes('type');
      const name = isLong ? pick(value.type, names) : keys.find((key) => short.has(key));
      const form = name && (isLong ? long : short).get(name);
      if (form) return [form, value];
      const nearest = keys.map((key) => nearestName(key, short.keys())).find(Boolean);
      throw new SyntaxError(
        `its kind is not given; ${nearest ? `did you mean "${nearest}"?` : `set type to one of: ${names.join(', ')}`}`,
      );
    },
  });
}

/** One of `names`, in any case. */
export function oneOf<const Name extends string>(names: readonly Name[]): Schema<Name, string> {
  return new Leaf({ jsonSchema: { enum: [...names] }, read: (value) => pick(value, names) });
}

function pick<Name extends string>(value: unknown, names: readonly Name[]): Name {
  const given = scalarText(value).trim();
  const fold = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  const name = names.find((candidate) => fold(candidate) === fold(given));
  if (name === undefined) throw new SyntaxError(`${quote(given)} is not known; ${suggest(given, names)}`);
  return name;
}

export function scalarText(value: unknown): string {
  if (value === null || value === undefined) throw new SyntaxError('is empty; give it a value');
  if (Array.isArray(value)) throw new SyntaxError('expected one value, not a list');
  if (isMapping(value))
    throw new SyntaxError('expected one value, not a map; quote text that has ": " or starts with {');
  return String(requireSound(value));
}
