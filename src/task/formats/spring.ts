// Turns the beans of a Spring file into the validator's input, by the table in spring-classes.ts.
import { dirname, join, relative } from 'node:path';
import { type Place, TaskError } from '../../errors.js';
import { nearestName } from '../../nearest-name.js';
import { isModuleName } from '../schema/plugin.js';
import { suggest } from '../wording.js';
import { broken, type LoadContext, type Written } from '../written.js';
import { readJson } from './json.js';
import { type Bean, type BeanProperty, BeanReader, isAbstract } from './spring-beans.js';
import {
  BEAN_CLASSES,
  type BeanClass,
  JSON_PROPERTIES,
  PLUGIN_FITS,
  ROOT_BEANS,
  simpleName,
} from './spring-classes.js';
import { gatherDefinitions } from './spring-definitions.js';
import type { XmlElement, XmlText } from './xml.js';

type Entries = Map<string, Written>;

/** The value of a bean. */
interface Instance extends Written {
  /** `shared` is what it sets at the root of the task. */
  bean?: { name: string; fits: string[]; shared: Entries };
}

export function readSpring(root: XmlElement, reading: LoadContext, allowImports: boolean): Written {
  const definitions = gatherDefinitions(root, reading, allowImports);
  const reader = new BeanReader(definitions, reading, (bean) => interpret(bean, root.place.file, reading));
  // Beans that nothing uses are read too, as Spring would refuse their faults.
  const concrete = [...definitions.all].filter((element) => !isAbstract(element));
  const instances: Instance[] = concrete.map((element) => reader.evaluate(element));

  const task: Entries = new Map();
  for (const [id, section] of Object.entries(ROOT_BEANS)) {
    const named = definitions.byName.get(id);
    const candidates = instances.filter((instance, at) =>
      named ? concrete[at] === named : instance.bean?.fits.includes(id),
    );
    if (candidates.length > 1) reading.report(candidates[1].place, `several beans could run; give one the id "${id}"`);
    if (candidates.length === 0) continue;
    const [instance] = candidates;
    for (const [key, value] of instance.bean?.shared ?? []) {
      if (task.has(key) && task.get(key)?.value !== value.value)
        reading.report(value.place, `a task has one ${key}; keep one`);
      task.set(key, value);
    }
    task.set(section, fitted(instance, id, instance.place, reading));
  }
  return { value: task, place: root.place };
}

function interpret(bean: Bean, taskFile: string, reading: LoadContext): Instance {
  const { className, place } = bean;
  if (!className) {
    reading.report(place, '<bean> has no class; give it one, or a parent that has one');
    return broken(place);
  }
  const name = reading.fill(className.value, className.place);
  const beanClass = BEAN_CLASSES.get(name);
  if (beanClass) return instantiate(bean, simpleName(name), beanClass, reading);
  if (isModuleName(name)) return pluginOf(bean, className, taskFile);
  reading.report(className.place, `unknown class "${name}"; ${suggestClass(name)}`);
  return broken(place);
}

function suggestClass(name: string): string {
  const known = [...BEAN_CLASSES.keys()];
  const simple = nearestName(simpleName(name), known.map(simpleName));
  const alike = known.filter((candidate) => simpleName(candidate) === simple);
  const nearest = nearestName(name, alike) ?? alike.at(0);
  if (nearest) return `did you mean "${nearest}"?`;
  if (name.includes('Placeholder')) return 'remove it: ${NAME} is filled from -D NAME=VALUE and the environment';
  return 'use a class listed in docs/tasks.md, or the path of a JavaScript plugin';
}

function pluginOf({ properties, place }: Bean, className: XmlText, taskFile: string): Instance {
  // The validator starts at the task's own folder, and the bean may come from a file imported from another.
  const folder = relative(dirname(taskFile), dirname(className.place.file));
  const module = folder && className.value.startsWith('.') ? `./${join(folder, className.value)}` : className.value;
  const value: Entries = new Map<string, Written>([
    ['type', { value: 'plugin', place }],
    ['module', { value: module, place: className.place, label: 'class' }],
    ['properties', { value: properties, place }],
  ]);
  return { value, place, bean: { name: 'plugin', fits: PLUGIN_FITS, shared: new Map() } };
}

function instantiate(bean: Bean, name: string, beanClass: BeanClass, reading: LoadContext): Instance {
  const { place } = bean;
  const entries: Entries = new Map(beanClass.type ? [['type', { value: beanClass.type, place }]] : []);
  const shared: Entries = new Map();
  const known = [...beanClass.properties.keys()];
  const meant = new Set<string | undefined>();
  const setBy = new Map<string, string>();

  for (const [key, property] of bean.properties) {
    const path = beanClass.properties.get(key);
    if (path === undefined) {
      reading.report(property.namedAt, `${name} has no property "${key}"; ${suggest(key, known)}`);
      meant.add(nearestName(key, known));
    } else if (property.value !== null || property.broken) {
      if (setBy.has(path))
        reading.report(property.namedAt, `"${key}" and "${setBy.get(path)}" set the same thing; keep one`);
      setBy.set(path, key);
      const value = { ...propertyValue(key, property, reading), label: key };
      if (path.startsWith('/')) shared.set(path.slice(1), value);
      else setAt(entries, path, value);
    }
  }
  // Empty stand-ins let the validator call a missing property by its Spring name.
  for (const [key, path] of beanClass.properties) {
    if (/[./]/.test(path) || entries.has(path)) continue;
    entries.set(path, { value: null, place, label: key, broken: meant.has(key) });
    if (key === beanClass.requires && !meant.has(key)) reading.report(place, `${name} has no ${key}; add it`);
  }
  return { value: entries, place, label: name, bean: { name, fits: beanClass.fits, shared } };
}

function setAt(entries: Entries, path: string, value: Written): void {
  const [key, inner] = path.split('.');
  const group = entries.get(key)?.value;
  if (inner === undefined) entries.set(key, value);
  else if (group instanceof Map) group.set(inner, value);
  else entries.set(key, { value: new Map([[inner, value]]), place: value.place });
}

function propertyValue(key: string, property: BeanProperty, reading: LoadContext): Written {
  const { value, place, namedAt } = property;
  if (Array.isArray(value)) return { place, value: value.map((item) => fitted(item, key, item.place, reading)) };
  if (!JSON_PROPERTIES.includes(key) || typeof value !== 'string' || /^(\w+:|\$\{)/.test(value)) {
    return fitted(property, key, namedAt, reading);
  }
  try {
    return readJson(value, place);
  } catch (error) {
    if (!(error instanceof TaskError)) throw error;
    for (const { message, ...at } of error.problems) reading.report({ ...place, ...at }, `${key}: ${message}`);
    return broken(place);
  }
}

/** Refuses a bean of a class that the property `key` cannot take. */
function fitted(instance: Instance, key: string, place: Place, { report }: LoadContext): Written {
  if (!instance.bean || instance.bean.fits.includes(key)) return instance;
  const fitting = [...BEAN_CLASSES].filter(([, { fits }]) => fits.includes(key)).map(([name]) => simpleName(name));
  const wanted = [...new Set(fitting), ...(PLUGIN_FITS.includes(key) ? ['a plugin'] : [])];
  report(place, `${key} cannot be a ${instance.bean.name}; use ${wanted.join(' or ') || 'a plain value'}`);
  return broken(place);
}
