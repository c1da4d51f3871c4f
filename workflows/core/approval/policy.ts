import type { JobSpec, Ruling } from '../protocol/spec.js';
import { CountersignError } from '../values/error.js';
import { isObject } from '../values/json.js';
import { approverList, onlyKnown, quorumOf, refuse } from '../values/options.js';
import { readStages } from './stages.js';

/** What a policy's result means. Only `'auto'` does without a person, and anything unexpected throws. */
export function readPolicy(
  result: unknown,
  { terms, stages }: Pick<JobSpec, 'terms' | 'stages'>,
  parseDuration: (text: never) => number,
): Omit<Exclude<Ruling, { fault: string }>, 'question'> {
  const usual = { auto: result === 'auto', approvers: terms.approvers, quorum: terms.quorum, stages };
  if (result === 'auto') return usual;
  if (!isObject(result)) return refuse('Its result', `'auto', { approvers, quorum } or { stages }`, result);
  onlyKnown('Its result', result, 'stages' in result ? ['stages'] : ['approvers', 'quorum', 'stages']);
  // A key that is there but undefined is a failed look-up, not a wish for the default.
  if ('stages' in result) return { ...usual, stages: readStages('stages', result.stages, terms, parseDuration) };
  if (Object.keys(result).length === 0) return usual;
  if (stages && !('approvers' in result)) {
    throw new CountersignError('invalid_option', 'The job has stages, so a quorum alone does not say whose it is.');
  }
  const approvers = 'approvers' in result ? approverList('approvers', result.approvers) : terms.approvers;
  const quorum = quorumOf('quorum', 'quorum' in result ? result.quorum : terms.quorum, approvers);
  return { auto: false, approvers, quorum };
}
