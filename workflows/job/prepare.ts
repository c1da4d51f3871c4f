import { callLocal } from '../call-activity.js';
import type { Call } from '../core/protocol/activities.js';
import type { Described, Preparation } from '../core/protocol/start.js';

/** Checks inputs and derives their keys, for a client that has only the job's name. */
export function countersignPrepare(call: Call<'countersignPrepare'>): Promise<Preparation[]> {
  return callLocal('countersignPrepare', call, { summary: `${call.job}: check ${call.inputs.length} inputs` });
}

/** Gives the same client the job's description and the schema of its input. */
export function countersignDescribe(call: Call<'countersignDescribe'>): Promise<Described> {
  return callLocal('countersignDescribe', call, { summary: `${call.job}: describe the input` });
}
