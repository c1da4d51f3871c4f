import { expect, test } from 'vitest';
import { apiReference } from '../support/api-reference.js';

test('docs/api.md is current: after a change to a public type, run "npm run docs:api"', async () => {
  await expect(apiReference()).toMatchFileSnapshot('../../docs/api.md');
});
