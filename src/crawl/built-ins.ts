// The features that are plugins too. Each is loaded only when the task uses it.
import type { CrawlTask } from '../task/crawl-task.js';
import type { CrawlHooks } from './hooks.js';

export interface BuiltInContext {
  task: CrawlTask;
  replay?: string[];
}

/** They stand nearest to the network: after the user's plugins for a request, and before them for a response. */
export async function builtInPlugins({ replay }: BuiltInContext): Promise<CrawlHooks[]> {
  const plugins: CrawlHooks[] = [];
  if (replay) plugins.push(await (await import('./replay.js')).replayPlugin(replay));
  return plugins;
}
