/**
 * Someone who asks for a change and then approves means the changed draft. If the change is refused before they can
 * hear of it, as when both wait for a worker, their approval must not fall on the draft as it was.
 */

import type { Verdict } from '../protocol/record.js';
import { decisionOf, type ReadAnswer } from './answer.js';
import { refused } from './judge.js';

/** Each person's latest refused change to each request, with the time of the refusal. */
export type RefusedChanges = Map<string, { atMs: number; what: string; why: string }>;

const keyOf = ({ requestId, by }: ReadAnswer): string => `${requestId}\n${by}`;

export function noteRefusedChange(known: RefusedChanges, answer: ReadAnswer, verdict: Verdict, nowMs: number): void {
  // A malformed answer has no decision of its own.
  const decision = decisionOf(answer.answer);
  if (verdict.status !== 'refused' || (decision !== 'edit' && decision !== 'send_back')) return;
  known.set(keyOf(answer), { atMs: nowMs, what: decision.replace('_', '-'), why: verdict.message });
}

/** Refuses an approval or an override that was sent before its sender's change was refused. */
export function refusalOfUnaware(known: RefusedChanges, answer: ReadAnswer): Verdict | undefined {
  const change = known.get(keyOf(answer));
  const accepts = answer.decision === 'approve' || answer.decision === 'override';
  if (!change || !accepts || answer.atMs > change.atMs) return undefined;
  const news = `${answer.by} sent this before their ${change.what} was refused, so the draft is not as they meant it.`;
  return refused('change_refused', `${news} Read it, and answer again. ${change.why}`);
}
