/** Test files share a process, which spares each the second that Temporal's SDK takes to load. They share no more. */

import { createRequire } from 'node:module';
import { afterAll, vi } from 'vitest';

const require = createRequire(import.meta.url);
const environment = { ...process.env };

afterAll(async () => {
  // The next file installs a runtime of its own.
  await require.cache[require.resolve('@temporalio/worker')]?.exports.Runtime.instance().shutdown();
  vi.resetModules();
  vi.restoreAllMocks();
  vi.useRealTimers();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
});
