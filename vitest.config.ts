import { defineConfig, type TestProjectConfiguration } from 'vitest/config';

const globalSetup = 'test/support/global-setup.ts';
const testsIn = (folder: string): string[] => [`test/${folder}/**/*.test.ts`];
const apart = ['unit', 'browser', 'install', 'upgrade'];

/** A project's server starts only if one of its files is run. */
const projects: TestProjectConfiguration[] = [
  { extends: true, test: { name: 'unit', include: testsIn('unit') } },
  {
    extends: true,
    test: {
      name: 'server',
      include: ['test/**/*.test.ts', 'examples/starter/*.test.ts'],
      exclude: [...apart.flatMap(testsIn), '**/node_modules/**'],
      globalSetup,
    },
  },
  { extends: true, test: { name: 'browser', include: testsIn('browser'), globalSetup } },
  { extends: true, test: { name: 'install', include: testsIn('install'), globalSetup, testTimeout: 600_000 } },
  { extends: true, test: { name: 'upgrade', include: testsIn('upgrade'), hookTimeout: 600_000 } },
];

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: { testTimeout: 90_000, hookTimeout: 180_000, maxWorkers: 2, projects },
});
