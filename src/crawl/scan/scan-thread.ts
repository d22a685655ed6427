// The thread behind ScanPool.
import { parentPort, workerData } from 'node:worker_threads';
import type { PageLinks } from '../../html/link-scan.js';
import { type LinkContext, NewLinkScanner } from './new-links.js';

/** A page in the shared memory. */
export interface ScanOrder extends LinkContext {
  start: number;
  length: number;
}

/** Null for a page that could not be scanned: the main thread then meets the same fault, and reports it. */
export type ScanReply = (PageLinks | null)[];

const scanner = new NewLinkScanner();

function scan(order: ScanOrder): PageLinks | null {
  try {
    return scanner.scan(Buffer.from(workerData as SharedArrayBuffer, order.start, order.length), order);
  } catch {
    return null;
  }
}

parentPort?.on('message', (orders: ScanOrder[]) => parentPort?.postMessage(orders.map(scan) satisfies ScanReply));
parentPort?.postMessage([] satisfies ScanReply);
