// The manual and the task's schema, from the files that are installed with the program.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { distFile } from '../entries.js';
import { Refusal } from '../jobs/refusal.js';
import { type ApiRoute, api } from './route.js';

export interface ManualPage {
  name: string;
  title: string;
}

const read = (file: string): string => readFileSync(distFile(`../${file}`), 'utf8');

export function manualRoutes(): ApiRoute[] {
  return [
    api('GET', '/schema', () => JSON.parse(read('docs/task.schema.json'))),
    api('GET', '/manual', () => ({ pages: listPages() })),
    api('GET', '/manual/:page', ({ params: { page: name } }) => {
      if (!manualPageNames().includes(name)) throw new Refusal('not-found', `the manual has no page ${name}`);
      return { name, markdown: read(`docs/${name}.md`) };
    }),
  ];
}

export function manualPageNames(): string[] {
  return readdirSync(distFile('../docs')).flatMap((file) => file.match(/^(.*)\.md$/)?.[1] ?? []);
}

/** In the order of the README's table. */
function listPages(): ManualPage[] {
  const readme = existsSync(distFile('../README.md')) ? read('README.md') : '';
  const placeOf = (name: string): number => readme.lastIndexOf(`(docs/${name}.md)`) + 1 || readme.length;
  return manualPageNames()
    .sort((a, b) => placeOf(a) - placeOf(b))
    .map((name) => ({ name, title: read(`docs/${name}.md`).match(/^# (.*)/m)?.[1] ?? name }));
}
