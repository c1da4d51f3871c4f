import { vi } from 'vitest';
import { z } from 'zod';

/** What the worker hands an agent, for tests that call one directly. */
export const agentContext = (output: z.ZodType = z.unknown(), more = {}) => ({
  signal: new AbortController().signal,
  heartbeat: vi.fn(),
  spend: vi.fn(),
  problems: [],
  notes: [],
  task: { name: 'write_draft', description: 'Decide the refund.', output, needs: {}, timeoutMs: 60_000 },
  ...more,
});

export const actionContext = (draft: unknown) => ({
  signal: new AbortController().signal,
  heartbeat: vi.fn(),
  idempotencyKey: 'key-1',
  draft,
});

export const failureOf = (work: unknown) =>
  Promise.resolve(work).then(
    (value) => Promise.reject(new Error(`Expected a failure, and got ${JSON.stringify(value)}`)),
    (error) => error,
  );
