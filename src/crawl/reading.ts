import type { FetchedPage } from '../archive/page.js';
import type { PageLinks } from '../html/link-scan.js';
import type { Plan, Skip } from './admission.js';
import type { CrawlRequest, FoundLink } from './hooks.js';
import type { Job } from './scheduler.js';

/** A page that has arrived, and what has been found out and decided about it so far. */
export interface Reading {
  job: Job;
  plan: Plan;
  request: CrawlRequest;
  page: FetchedPage;
  scan?: PageLinks;
  /** Its links, once hooks or an earlier crawl have given them. */
  links?: FoundLink[];
  skipped?: Skip;
}
