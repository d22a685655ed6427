import { defineConfig } from 'vitest/config';

// No test leaves the machine, and reading these certificates would triple the start of each process that they run.
delete process.env.NODE_EXTRA_CA_CERTS;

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
