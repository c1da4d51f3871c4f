/** The stock workflows, bundled when the package is built so that a worker starts without webpack. */

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { BundleOptions, WorkerOptions } from '@temporalio/worker';

const require = createRequire(import.meta.url);
const { version } = require('@temporalio/worker/package.json') as { version: string };

/** A built file, also when this module runs from source. */
export const builtFile = (path: string): string =>
  join(dirname(require.resolve('countersign/package.json')), 'dist', path);

const workflowsPath = builtFile('workflows/index.js');

/** These modules keep no state, so all runs can share one copy instead of each loading its own. */
export const BUNDLE_OPTIONS = {
  workflowsPath,
  preloadModules: [builtFile('workflows/no-stack-traces.js'), workflowsPath],
} satisfies BundleOptions;

export const BUNDLE_FILE = builtFile(`workflow-bundle-${version}.js`);

/** A bundle serves only the SDK version that made it, and an installation may have a later one. */
export function stockWorkflows(): Pick<WorkerOptions, 'workflowBundle' | 'workflowsPath' | 'bundlerOptions'> {
  if (existsSync(BUNDLE_FILE)) return { workflowBundle: { codePath: BUNDLE_FILE } };
  return { workflowsPath, bundlerOptions: { preloadModules: BUNDLE_OPTIONS.preloadModules } };
}
