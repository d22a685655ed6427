import { type Browser, chromium } from 'playwright-core';
import { findProgram } from './installed.js';

/** For `describe.skipIf(!CHROMIUM)`. */
export const CHROMIUM = findProgram('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable');

/** A browser that can reach nothing but loopback addresses. The caller closes it. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: CHROMIUM,
    chromiumSandbox: process.getuid?.() !== 0,
    args: ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
  });
}
