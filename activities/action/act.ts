import { Context } from '@temporalio/activity';
import { describeFields } from '../../workflows/core/approval/judge.js';
import {
  type ActionCall,
  type Call,
  FAILURES,
  LOOKUP_TIMEOUT_MS,
  type Reply,
} from '../../workflows/core/protocol/activities.js';
import { faultOfData, type Json } from '../../workflows/core/values/json.js';
import { misfitOf } from '../definitions/draft-schema.js';
import { isActionRefused } from '../definitions/errors.js';
import type { Job } from '../definitions/job.js';
import { hashOf } from '../definitions/job-input.js';
import { changed } from '../definitions/registry.js';
import { failure } from '../failure.js';
import { checkDraft } from '../review/checks.js';
import { messageOf } from '../secrets.js';
import { supervise } from '../supervise.js';
import { factsStand } from './last-look.js';

/** The last word before the action: the checks on fresh facts, and how to run it. */
export async function recheck(job: Job, call: Call<'countersignRecheck'>): Promise<Reply<'countersignRecheck'>> {
  const { idempotent = false, timeoutMs } = job.action ?? changed('The job no longer has an action.');
  const draft = call.facts[call.draft];
  const misfit = describeFields(await misfitOf(job.steps.draft.output, draft as Json));
  if (misfit) changed(`The draft's schema has changed, and the approved draft no longer fits it. ${misfit}`);
  // From the key and not the run's id, so that a restart with the same arguments keeps it.
  const idempotencyKey = hashOf([job.name, call.key, draft]);
  const hashes = call.sources.map((name): [string, string] => [name, hashOf(call.facts[name])]);
  return { ...(await checkDraft(job, call)), action: { idempotencyKey, idempotent, timeoutMs, hashes } };
}

/** The action has happened, so a result that cannot be stored must not turn it into a failure. */
function storable(result: unknown): Json | undefined {
  try {
    const data: Json | undefined = result === undefined ? undefined : JSON.parse(JSON.stringify(result));
    const fault = faultOfData(data ?? null);
    return fault ? { omitted: `The result ${fault}.` } : data;
  } catch {
    return { omitted: 'The result is not JSON data.' };
  }
}

export async function act(
  job: Job,
  { draft, idempotencyKey, timeoutMs, lastLook }: Call<'countersignAct'>,
): Promise<Reply<'countersignAct'>> {
  const { action } = job;
  const first = Context.current().info.attempt === 1;
  if (!action || !(first || action.idempotent))
    return changed('The job no longer has an action that is safe to repeat.');
  // An outage or a backlog can hold the action up. A retry does not look: the first attempt may have changed the facts.
  if (first && Date.now() > lastLook.afterMs && !(await factsStand(job, lastLook))) {
    throw failure({
      message: 'It started late, and its facts no longer stood.',
      type: FAILURES.stale,
      nonRetryable: true,
    });
  }
  try {
    const result = await supervise({ timeoutMs, cancellable: false }, (control) =>
      action.run({ draft, idempotencyKey, ...control }),
    );
    return { result: storable(result) };
  } catch (error) {
    // A refusal of a retry says nothing about the attempt before it.
    const refused = isActionRefused(error);
    throw failure({
      message: messageOf(error),
      type: refused && first ? FAILURES.refused : FAILURES.unknown,
      nonRetryable: refused,
    });
  }
}

export async function lookUp({ action }: Job, { draft, idempotencyKey }: ActionCall): Promise<boolean> {
  try {
    const supervision = { timeoutMs: LOOKUP_TIMEOUT_MS, cancellable: true };
    return (
      (await supervise(supervision, (control) => action?.lookup?.({ draft, idempotencyKey, ...control }))) === true
    );
  } catch (error) {
    throw failure({ message: messageOf(error), type: 'LookupFailed' });
  }
}
