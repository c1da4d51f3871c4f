import { writeFile } from 'node:fs/promises';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { BUNDLE_FILE, BUNDLE_OPTIONS } from './bundle.js';

/** The stock workflows record no stack traces, so there is nothing to map. The SDK still wants a source map. */
const EMPTY_MAP = { version: 3, file: 'workflow-bundle.js', sources: [], names: [], mappings: '' };

const { code } = await bundleWorkflowCode({
  ...BUNDLE_OPTIONS,
  logger: new DefaultLogger('WARN'),
  webpackConfigHook: (config) => ({ ...config, devtool: false }),
});
await writeFile(
  BUNDLE_FILE,
  `${code}\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(EMPTY_MAP))}`,
);
