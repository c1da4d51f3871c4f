import { patched, workflowInfo } from '@temporalio/workflow';
import type { RunState } from '../approval/run-state.js';
import { callLocal, causeOf } from '../call-activity.js';
import { believed, type ReadAnswer } from '../core/approval/answer.js';
import { refused } from '../core/approval/judge.js';
import type { Verdict } from '../core/protocol/record.js';
import type { JobSpec } from '../core/protocol/spec.js';

/**
 * A run that began without a key is spared an activity for each answer. Keys change only with a new worker, which
 * replays the run, so from then on it asks. Call this at the workflow's start.
 */
export function verifiesFrom(): (spec: JobSpec) => () => boolean {
  const wasReplayed = workflowInfo().unsafe.isReplaying;
  return (spec) => () => spec.signed === true || (wasReplayed && patched('countersign-verifies'));
}

/** Refuses an answer that a worker with a key does not find signed. The result is in the history, so keys can change. */
export async function verify(state: RunState, answer: ReadAnswer): Promise<Verdict | undefined> {
  const { draft, facts, evidence, links } = state.record;
  const call = { answer, draft, facts, evidence, links };
  try {
    const verified = await callLocal('countersignVerify', call, { summary: "Verify an answer's signature" });
    if (verified.is === 'unsigned') {
      return refused(
        'unsigned',
        'This job counts only signed answers. Answer in an inbox that has a key which its workers know.',
      );
    }
    if (verified.is === 'not_needed') return undefined;
    const signed = { ...answer, signed: true, atMs: Math.min(Date.now(), Date.parse(verified.at)) };
    state.vetting = believed(signed, state.record, Date.now());
    return undefined;
  } catch (error) {
    return refused('unsigned', `Its signature could not be verified. ${causeOf(error).message}`);
  }
}
