import { callLocal } from './calls.js';
import type { Call } from './core/calls.js';
import type { Preparation } from './core/start.js';

/** Checks inputs and derives their keys, for a client that has only the job's name. */
export function countersignPrepare(call: Call<'countersignPrepare'>): Promise<Preparation[]> {
  return callLocal('countersignPrepare', call, { summary: `${call.job}: check ${call.inputs.length} inputs` });
}
