import { availableParallelism } from 'node:os';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

const globalSetup = 'test/support/global-setup.ts';
const testsIn = (folder: string): string[] => [`test/${folder}/**/*.test.ts`];
const sharing = { isolate: false, setupFiles: 'test/support/between-files.ts' };
const apart = ['unit', 'browser', 'frameworks', 'install', 'upgrade', 'soak'];

const project = (test: TestProjectInlineConfiguration['test']): TestProjectInlineConfiguration => ({
  resolve: { tsconfigPaths: true },
  test: { testTimeout: 180_000, hookTimeout: 180_000, expect: { poll: { timeout: 60_000 } }, ...test },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/fresh-build.ts',
    // Tests spend much of their time waiting for Temporal's timers. One server has to carry them all.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    // A project's server starts only if one of its files is run.
    projects: [
      project({ name: 'unit', include: testsIn('unit'), ...sharing }),
      project({
        name: 'server',
        include: ['test/**/*.test.ts', 'examples/starter/*.test.ts'],
        exclude: [...apart.flatMap(testsIn), '**/node_modules/**'],
        globalSetup,
        ...sharing,
      }),
      project({ name: 'browser', include: testsIn('browser'), setupFiles: 'test/support/own-server.ts' }),
      project({ name: 'frameworks', include: testsIn('frameworks'), globalSetup }),
      project({ name: 'install', include: testsIn('install'), globalSetup, testTimeout: 600_000 }),
      project({ name: 'soak', include: testsIn('soak'), globalSetup }),
      project({
        name: 'upgrade',
        include: testsIn('upgrade'),
        globalSetup: 'test/upgrade/release.ts',
        hookTimeout: 600_000,
      }),
    ],
  },
});
