import { TestWorkflowEnvironment } from '@temporalio/testing';
import { ensureSearchAttributes } from '../serving/search-attributes.js';
import { resolveTestServer } from './resolve-test-server.js';

/** Temporal's test server, whose clock jumps while a test awaits a result or calls `sleep`. */
export async function startTimeSkipping(): Promise<TestWorkflowEnvironment> {
  const environment = await TestWorkflowEnvironment.createTimeSkipping({
    server: { executable: { type: 'existing-path', path: await resolveTestServer() }, startupTimeout: '1 minute' },
  });
  try {
    await ensureSearchAttributes(environment.connection, 'default');
    return environment;
  } catch (error) {
    await environment.teardown();
    throw error;
  }
}
