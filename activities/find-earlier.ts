import { Context } from '@temporalio/activity';
import type { Call, Reply } from '../workflows/core/protocol/activities.js';
import type { Services } from './action/services.js';
import type { Registry } from './definitions/registry.js';
import { supervise } from './supervise.js';

const TIMEOUT_MS = 240_000;

/** Finds what an earlier workflow under this run's id came to, and the hashes by which a client can join either. */
export async function findEarlier(
  registry: Registry,
  services: Services,
  { job, input }: Call<'countersignFindEarlier'>,
): Promise<Reply<'countersignFindEarlier'>> {
  const { workflowId = '', runId = '' } = Context.current().info.workflowExecution ?? {};
  return supervise({ timeoutMs: TIMEOUT_MS, cancellable: false }, async () => {
    const found = await services.findEarlier(workflowId, runId);
    const earlier = found?.record;
    if (found?.memo) return { earlier, hashes: { inputHash: found.memo.inputHash, sentHash: found.memo.sentHash } };
    try {
      const { inputHash, sentHash } = await registry.job(job).prepare((earlier?.input ?? input) as never);
      return { earlier, hashes: { inputHash, sentHash } };
    } catch {
      // The run's next step says what is wrong with its job or its input.
      return { earlier, hashes: {} };
    }
  });
}
