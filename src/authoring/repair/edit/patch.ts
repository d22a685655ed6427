import { realpathSync } from 'node:fs';
import { isAbsolute, parse, relative, sep } from 'node:path';
import { createPatch } from 'diff';
import type { TaskFileChange } from './task-files.js';

/** The folder that a patch's paths start from: the working directory, or the root for files outside it. */
export function patchFolder(changes: TaskFileChange[]): string {
  const here = realpathSync('.');
  const isInside = changes
    .map(({ file }) => relative(here, realpathSync(file)))
    .every((path) => !isAbsolute(path) && path.split(sep)[0] !== '..');
  return isInside ? here : parse(realpathSync(changes[0].file)).root;
}

/** A unified diff for `git apply` and `patch -p1`. They compare bytes, so each file keeps its encoding. */
export function unifiedDiff(changes: TaskFileChange[]): Buffer {
  const folder = patchFolder(changes);
  const patches = changes.flatMap(({ file, before, after }) => {
    const path = relative(folder, realpathSync(file)).replaceAll(sep, '/');
    // A tab tells patch where a name with spaces ends.
    const header = ['--- a', '+++ b'].map((side) => `${side}/${path}${path.includes(' ') ? '\t' : ''}\n`).join('');
    const patch = createPatch('', before.toString('latin1'), after.toString('latin1'), '', '', { context: 3 });
    return [Buffer.from(header), Buffer.from(patch.slice(patch.indexOf('@@')), 'latin1')];
  });
  return Buffer.concat(patches);
}
