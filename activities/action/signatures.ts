/** A worker that knows a key believes signatures, and nothing that a workflow tells it of people. */

import { Context } from '@temporalio/activity';
import { lapsingChanges } from '../../workflows/core/acting/standing.js';
import {
  isAbout,
  isSignedAs,
  type Place,
  type SignedAnswer,
  shownOf,
  type Verifier,
} from '../../workflows/core/approval/signed.js';
import type { ActionAttempt, Vote } from '../../workflows/core/protocol/acting.js';
import type { Call, Reply } from '../../workflows/core/protocol/activities.js';
import { partsOfRunId, storedRunIdsOf } from '../../workflows/core/protocol/names.js';
import type { ReviewSpec } from '../../workflows/core/protocol/spec.js';
import { displayOf } from '../../workflows/core/review/facts.js';
import { isAmong } from '../../workflows/core/values/people.js';
import type { Job } from '../definitions/job.js';

function placeOf(): Place {
  const { namespace, workflowExecution } = Context.current().info;
  return { namespace, runId: workflowExecution?.workflowId ?? '' };
}

export async function verifyAnswer(
  verifier: Verifier | undefined,
  { answer, ...record }: Call<'countersignVerify'>,
): Promise<Reply<'countersignVerify'>> {
  if (!verifier) return { is: 'not_needed' };
  const signed = await verifier.read(answer.signature ?? '');
  const isValid = signed && isSignedAs(signed, placeOf(), answer, shownOf(record, verifier.digest), verifier.digest);
  return isValid ? { is: 'signed', at: signed.at } : { is: 'unsigned' };
}

/** What was signed about exactly this run, this draft and these facts. */
function readerFor(
  verifier: Verifier,
  attempt: ActionAttempt,
  spec: ReviewSpec,
): (signature?: string) => Promise<SignedAnswer | undefined> {
  const { facts, shown = facts, key } = attempt;
  const place = placeOf();
  const digests = shownOf(displayOf(spec, shown), verifier.digest);
  // Under another key, an approved action would get another idempotency key.
  const isOwnKey = storedRunIdsOf(spec.job, key, partsOfRunId(place.runId).generation).includes(place.runId);
  const isAsShown =
    lapsingChanges(spec, shown, facts).length === 0 &&
    digests.draft === verifier.digest(facts[spec.draft]?.value ?? null);
  return async (signature = '') => {
    const signed = isOwnKey && isAsShown ? await verifier.read(signature) : undefined;
    return signed && isAbout(signed, place, digests) ? signed : undefined;
  };
}

/** The votes that count here. With a key, their people and groups are the signed ones. */
export async function believedVotes(
  verifier: Verifier | undefined,
  attempt: ActionAttempt,
  spec: ReviewSpec,
): Promise<Vote[]> {
  if (!verifier) return attempt.votes;
  const read = readerFor(verifier, attempt, spec);
  const verified = attempt.votes.map(async (vote) => {
    const signed = await read(vote.signature);
    return signed?.decision === 'approve' ? [{ ...vote, by: signed.by, groups: signed.groups }] : [];
  });
  return (await Promise.all(verified)).flat();
}

/** An approval covers the actions. Taking one back needs the word of someone who handles the job's cases. */
export async function mayUndo(
  verifier: Verifier | undefined,
  job: Job,
  { turn, facts, spec }: ActionAttempt,
): Promise<boolean> {
  if (!verifier) return true;
  const signed = await verifier.read(turn?.undoSignature ?? '');
  const draft = verifier.digest(facts[spec.draft]?.value ?? null);
  return (
    signed?.decision === 'undo' &&
    isAbout(signed, placeOf(), { draft, evidence: signed.evidence ?? '' }) &&
    isAmong({ name: signed.by, groups: signed.groups }, job.spec.cases.approvers)
  );
}
