/** A server for one test file. An answer leads to whichever request waits next, so the inbox's files cannot share one. */

import { afterAll } from 'vitest';
import { startTestServer } from './global-setup.js';

const { address, stop } = await startTestServer();
process.env.COUNTERSIGN_TEST_ADDRESS = address;
afterAll(stop);
