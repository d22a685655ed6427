import type { Logger } from '../../logger.js';
import { AppendFile } from '../../state/append-file.js';
import type { Mark } from '../../state/output.js';
import { toArchivedPage } from '../archived-page.js';
import type { Saver } from '../page.js';
import { closeRunFile, createRunFile } from '../run-file.js';
import { formatHead } from './head.js';

export function openPagesSaver(spec: { baseDir: string; taskName: string }, logger: Logger, mark?: Mark): Saver {
  const resumed = mark?.files?.[0];
  const file = resumed ? new AppendFile(resumed.path) : createRunFile(spec, '.pages');
  let warned = false;
  return {
    save(fetched) {
      const page = toArchivedPage(fetched);
      if (fetched.text !== undefined) {
        file.append(formatHead(page));
        file.append(page.body);
      } else if (!warned) {
        warned = true;
        const message = 'a .pages archive holds text only; binary files need a WARC or file saver';
        logger.warn({ url: page.url, type: fetched.mediaType }, message);
      }
    },
    checkpoint: () => file.checkpoint(),
    sync: () => file.sync(),
    close: (finished) => closeRunFile(file, finished),
    locations: () => (file.length > 0 ? [file.path] : []),
  };
}
