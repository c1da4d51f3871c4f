import { writeFile } from 'node:fs/promises';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { BUNDLE_FILE, BUNDLE_OPTIONS } from './bundle.js';

const { code } = await bundleWorkflowCode({
  ...BUNDLE_OPTIONS,
  logger: new DefaultLogger('WARN'),
  // The bundle ships in the package, so it must not hold the paths of the machine that built it.
  webpackConfigHook: (config) => ({
    ...config,
    devtool: 'inline-nosources-source-map',
    output: { ...config.output, devtoolModuleFilenameTemplate: '[resource-path]' },
  }),
});
await writeFile(BUNDLE_FILE, code);
