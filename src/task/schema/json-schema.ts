import { z } from 'zod/v3';
import type { Json } from '../../json.js';
import { Choice, type JsonSchema, Leaf } from './shapes.js';
import { taskSchema } from './task.js';

/** Stands for the task's name while the schema is built, so that defaults made from it can be left out. */
const ANY_NAME = '(name)';

/** The JSON Schema of YAML and JSON task files, made from the validator. It cannot check regexes, paths and the like. */
export function taskJsonSchema(): JsonSchema {
  const root = taskSchema({ name: ANY_NAME, folder: '', now: new Date(0), placeOf: () => ({}) });
  const definitions = new Map<string, { name: string; schema: JsonSchema }>();

  /** Objects are defined once and referred to, since one stands in several forms. */
  function share(schema: JsonSchema, hint: string): JsonSchema {
    const text = JSON.stringify(schema);
    const namesakes = [...definitions.values()].filter(({ name }) => name.replace(/-\d+$/, '') === hint).length;
    const definition = definitions.get(text) ?? { name: namesakes > 0 ? `${hint}-${namesakes + 1}` : hint, schema };
    definitions.set(text, definition);
    return { $ref: `#/definitions/${definition.name}` };
  }

  function convertObject({ shape }: z.AnyZodObject): JsonSchema {
    const entries = Object.entries<z.ZodTypeAny>(shape);
    const required = entries.filter(([, schema]) => !schema.isOptional()).map(([name]) => name);
    const properties = Object.fromEntries(entries.map(([name, schema]) => [name, annotated(schema, name)]));
    return { type: 'object', properties, ...(required.length > 0 && { required }), additionalProperties: false };
  }

  function annotated(schema: z.ZodTypeAny, name: string): JsonSchema {
    const { description } = schema;
    const fallback: Json | undefined = schema instanceof z.ZodDefault ? schema._def.defaultValue() : undefined;
    // A default that holds the version would change the schema with each release.
    const isFixed = fallback !== undefined && fallback !== ANY_NAME && name !== 'userAgent';
    return { ...(description && { description }), ...convert(schema, name), ...(isFixed && { default: fallback }) };
  }

  function convert(schema: z.ZodTypeAny, hint: string): JsonSchema {
    if (schema instanceof Leaf) return schema._def.jsonSchema;
    if (schema instanceof Choice) {
      const forms = schema._def.forms.map((form) => convert(form, hint));
      return forms.length === 1 ? forms[0] : { anyOf: forms };
    }
    if (schema instanceof z.ZodObject) return hint ? share(convertObject(schema), hint) : convertObject(schema);
    if (schema instanceof z.ZodArray) return { type: 'array', items: convert(schema.element, hint) };
    if (schema instanceof z.ZodRecord) return { type: 'object', additionalProperties: convert(schema.element, hint) };
    if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return convert(schema._def.innerType, hint);
    if (schema instanceof z.ZodEffects) return convert(schema.innerType(), hint);
    if (schema instanceof z.ZodLazy) return convert(schema.schema, hint);
    throw new Error(`no JSON Schema is known for ${schema.constructor.name}`);
  }

  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'CrawlerEngine task',
    ...convert(root, ''),
    definitions: Object.fromEntries(Array.from(definitions.values(), ({ name, schema }) => [name, schema])),
  };
}
