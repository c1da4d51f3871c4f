import { isObject } from '../values/json.js';
import { approverList, onlyKnown, quorumOf, refuse } from '../values/options.js';
import type { AskSettings } from './ask-options.js';

/** What a policy's result means. Only `'auto'` does without a person, and anything unexpected throws. */
export function readPolicy(
  result: unknown,
  defaults: Pick<AskSettings, 'approvers' | 'quorum'>,
): { auto: boolean; approvers: string[]; quorum: number } {
  if (result === 'auto') return { auto: true, approvers: defaults.approvers, quorum: defaults.quorum };
  if (!isObject(result)) return refuse('Its result', `'auto' or { approvers, quorum }`, result);
  onlyKnown('Its result', result, ['approvers', 'quorum']);
  // A key that is there but undefined is a failed look-up, not a wish for the default.
  const approvers = 'approvers' in result ? approverList('approvers', result.approvers) : defaults.approvers;
  return {
    auto: false,
    approvers,
    quorum: quorumOf('quorum', 'quorum' in result ? result.quorum : defaults.quorum, approvers),
  };
}
