import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Checks against other people's data run only where that data is.
    include: ['test/**/*.test.ts', ...(process.env.REFERENCE_DATA ? ['test/**/*.check.ts'] : [])],
    testTimeout: 60_000,
    hookTimeout: 90_000,
    // Most tests wait on servers and child processes, so more workers than cores pays.
    maxWorkers: 3,
    env: { TZ: 'UTC' },
  },
});
