import type { RunRecord } from '../../workflows/core/protocol/record.js';

/** What became of a call, to follow "The call" or "An identical call". Agents and approvers both read it. */
export function describeEnding({ status, reason, requests, action, endedAt }: RunRecord): string {
  if (status === 'completed') return `ran at ${endedAt}, approved by ${action?.approvedBy.join(', ')}.`;
  if (status === 'action_unknown') return 'was approved and started, and it is not known whether it took effect.';
  if (status === 'action_failed') return `was approved, but did not run. ${action?.error ?? reason ?? ''}`.trim();
  const last = requests.at(-1);
  if (last?.decision === 'reject') {
    const why = last.note ? `Reason: ${last.note}` : 'No reason was given.';
    return `was rejected by ${last.decidedBy?.join(', ')} at ${endedAt}, and did not run. ${why}`;
  }
  if (status === 'timeout' || status === 'exceeded_max_retries') return 'got no answer in time, and did not run.';
  return `did not run (${status}). ${reason ?? ''}`.trim();
}
