/** Calls the action once it has its go-ahead, and sees that its result reaches the run however late it comes. */

import { Context } from '@temporalio/activity';
import { iso } from '../../workflows/core/approval/request.js';
import type { ActionEnd, GoAhead } from '../../workflows/core/protocol/acting.js';
import { type Call, LOOKUP_TIMEOUT_MS } from '../../workflows/core/protocol/activities.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { faultOfData, type Json, sizeInBytes } from '../../workflows/core/values/json.js';
import { actionOf, type JobAction } from '../definitions/actions.js';
import { isActionRefused } from '../definitions/errors.js';
import type { Job } from '../definitions/job.js';
import { failure } from '../failure.js';
import { messageOf } from '../secrets.js';
import { supervise } from '../supervise.js';
import { beatAndWait } from './go-ahead.js';
import type { Services } from './services.js';

/** Nobody can have given up on, and settled, an attempt that ends this soon after its go-ahead. */
const SURELY_AWAITED_MS = 1000;

/** The action has happened, so a result that cannot be stored must not turn it into a failure. */
function storable(result: unknown, isPassedOn: boolean): Json | undefined {
  try {
    const data: Json | undefined = result === undefined ? undefined : JSON.parse(JSON.stringify(result));
    const fault = faultOfData(data ?? null);
    if (!fault && isPassedOn && sizeInBytes(data ?? null) > BOUNDS.passedResultBytes) {
      return {
        omitted: `The result is over the limit of ${BOUNDS.passedResultBytes} bytes for one of several actions.`,
      };
    }
    return fault ? { omitted: `The result ${fault}.` } : data;
  } catch {
    return { omitted: 'The result is not JSON data.' };
  }
}

export interface ActionOrder {
  runId: string;
  draft: Json;
  results: Record<string, Json>;
  goAhead: GoAhead;
  /** A refusal of a repeat says nothing about the attempt before it. */
  isRepeat: boolean;
}

export async function callAction(services: Services, action: JobAction, order: ActionOrder): Promise<ActionEnd> {
  const { runId, draft, results, goAhead, isRepeat } = order;
  const { log } = Context.current();
  const startedAt = Date.now();
  const failed = (error: unknown): ActionEnd => ({
    outcome: isActionRefused(error) && !isRepeat ? 'not_done' : 'unknown',
    error: messageOf(error),
    refused: isActionRefused(error) || undefined,
  });

  async function reportLate({ outcome, result, error }: ActionEnd): Promise<void> {
    // An idempotent action may have been repeated meanwhile.
    if (outcome === 'unknown' || (outcome === 'not_done' && goAhead.idempotent)) return;
    log.error('An action has ended after its attempt was given up', { outcome });
    await services
      .reportLate(runId, { startedAt: goAhead.action.startedAt, at: iso(Date.now()), outcome, result, error })
      .catch((error: unknown) => log.error('Its late result could not be recorded. Settle the run by hand', { error }));
  }

  let ending: Promise<ActionEnd> | undefined;
  const end = await supervise({ timeoutMs: action.timeoutMs, cancellable: false }, (control) => {
    const { idempotencyKey } = goAhead.action;
    const call = async (): Promise<unknown> =>
      action.run({ ...structuredClone({ draft, results }), idempotencyKey, ...control });
    ending = call().then(
      (result): ActionEnd => ({ outcome: 'done', result: storable(result, goAhead.action.name !== undefined) }),
      failed,
    );
    return ending;
  }).catch((timedOut: unknown) => {
    void ending?.then(reportLate);
    return failed(timedOut);
  });

  // Temporal drops the result of an attempt that it has given up, without a word.
  if (Date.now() - startedAt > SURELY_AWAITED_MS) {
    await beatAndWait(goAhead).catch((error: Error) => {
      if (error.name !== 'ActivityCancelledError') void reportLate(end);
    });
  }
  return end;
}

export async function lookUp(job: Job, call: Call<'countersignLookup'>): Promise<boolean> {
  const { draft, idempotencyKey, results = {} } = call;
  const action = actionOf(job, call);
  try {
    const supervision = { timeoutMs: LOOKUP_TIMEOUT_MS, cancellable: true };
    return (
      (await supervise(supervision, (control) => action?.lookup?.({ draft, idempotencyKey, results, ...control }))) ===
      true
    );
  } catch (error) {
    throw failure({ message: messageOf(error), type: 'LookupFailed' });
  }
}
