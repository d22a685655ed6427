// What a task's runs have learned of its pages' shapes, kept in its state folder.
import { join } from 'node:path';
import { readVersioned, replaceFile } from '../../state/durable.js';
import type { FrontPage } from './front-pages.js';
import type { UsualPages } from './usual-pages.js';

const FILE = 'page-shapes.json';

export interface Shapes {
  /** By host and rule. */
  usual: Record<string, UsualPages>;
  /** Shapes that many URLs gave in place of their pages. */
  refused: number[];
  /** A digest of the URL and shape of each page that was kept in doubt. */
  doubted: string[];
  /** A digest of each URL that was refused while its site served others. */
  forbidden?: string[];
  /** By host. */
  fronts?: Record<string, FrontPage[]>;
  /** How many runs in a row have left a host that went on blocking them. */
  runsCutShort: number;
}

export function readShapes(stateDir: string): Shapes {
  return (
    readVersioned<Shapes & { version: 1 }>(join(stateDir, FILE)) ?? {
      usual: {},
      refused: [],
      doubted: [],
      runsCutShort: 0,
    }
  );
}

export function writeShapes(stateDir: string, shapes: Shapes): void {
  replaceFile(join(stateDir, FILE), [JSON.stringify({ version: 1, ...shapes })]);
}
