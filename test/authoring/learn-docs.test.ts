// A quick form of bench/learn.mjs.
import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { meanShare, measure, SITES } from '../../bench/learn.mjs';
import { available } from '../support/installed.js';

for (const site of SITES) {
  it.skipIf(!available(site.dir, existsSync(site.dir)))(
    `is right on 95% of the pages of ${site.name}`,
    () => {
      const { scores } = measure(site, { teachers: 2, further: 2, pages: 40 });
      for (const mode of ['alone', 'helped']) {
        expect(meanShare(Object.values(scores).flatMap((score) => score[mode]))).toBeGreaterThanOrEqual(0.95);
      }
    },
    120_000,
  );
}
