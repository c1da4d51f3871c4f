/** A worker that knows a key believes signatures, and nothing that a workflow tells it of people. */

import { Context } from '@temporalio/activity';
import { lapsingChanges } from '../../workflows/core/acting/standing.js';
import {
  isAbout,
  isSignedAs,
  matterOf,
  type Place,
  type SignedAnswer,
  type Verifier,
} from '../../workflows/core/approval/signed.js';
import type { ActionAttempt, Vote } from '../../workflows/core/protocol/acting.js';
import type { Call, Reply } from '../../workflows/core/protocol/activities.js';
import { partsOfRunId, storedRunIdsOf } from '../../workflows/core/protocol/names.js';
import type { Decision } from '../../workflows/core/protocol/record.js';
import { displayOf } from '../../workflows/core/review/facts.js';
import { isAmong } from '../../workflows/core/values/people.js';
import type { Job } from '../definitions/job.js';
import type { Services } from './services.js';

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
  const isValid = signed && isSignedAs(signed, placeOf(), answer, matterOf(record, verifier.digest), verifier.digest);
  return isValid ? { is: 'signed', at: signed.at } : { is: 'unsigned' };
}

/** What these signatures say about exactly this run and this draft. */
async function signedAboutDraft(
  verifier: Verifier,
  { spec, facts, key }: ActionAttempt,
  signatures: (string | undefined)[],
): Promise<SignedAnswer[]> {
  const place = placeOf();
  const { generation } = partsOfRunId(place.runId);
  // Under another key, an approved action would get another idempotency key.
  if (typeof key !== 'string' || !storedRunIdsOf(spec.job, key, generation).includes(place.runId)) return [];
  const draft = verifier.digest(facts[spec.draft]?.value ?? null);
  const read = await Promise.all(signatures.map((signature = '') => verifier.read(signature)));
  return read.flatMap((signed) =>
    signed && isAbout(signed, place, { draft, evidence: signed.evidence ?? '' }) ? signed : [],
  );
}

/** Whether the signer saw the facts that are acted on, but for changes that lapse nothing. */
function sawFacts(
  verifier: Verifier,
  { spec, facts, shown = facts }: ActionAttempt,
): (signed: SignedAnswer) => boolean {
  const isAsShown = lapsingChanges(spec, shown, facts).length === 0;
  const matter = matterOf(displayOf(spec, shown), verifier.digest);
  return (signed) => isAsShown && isAbout(signed, placeOf(), matter);
}

export interface SignedVote extends Vote {
  /** The signature covers these very facts, which a Slack card does not show. */
  vouchesForFacts?: boolean;
}

/** The votes that count here. With a key, their people and groups are the signed ones. */
export async function believedVotes(verifier: Verifier | undefined, attempt: ActionAttempt): Promise<SignedVote[]> {
  if (!verifier) return attempt.votes;
  const saw = sawFacts(verifier, attempt);
  const verified = attempt.votes.map(async (vote) => {
    const [signed] = await signedAboutDraft(verifier, attempt, [vote.signature]);
    if (signed?.decision !== 'approve' || !saw(signed)) return [];
    const vouchesForFacts = signed.evidence !== undefined && attempt.shown === undefined;
    return [{ ...vote, by: signed.by, groups: signed.groups, vouchesForFacts }];
  });
  return (await Promise.all(verified)).flat();
}

/**
 * Whether someone who handles the job's cases has signed this decision: to override a check, or after several actions
 * have stopped, to go on or to undo. A signature proves itself, so it can come from the run's record.
 */
export async function handlerHasSigned(
  job: Job,
  attempt: ActionAttempt & { services: Services },
  decision: Extract<Decision, 'override' | 'retry' | 'undo'>,
): Promise<boolean> {
  const { verifier, readRun } = attempt.services;
  if (!verifier) return true;
  const answers =
    decision === 'undo'
      ? [{ decision, signature: attempt.turn?.undoSignature }]
      : ((await readRun(placeOf().runId))?.answers ?? []);
  const signatures = answers.filter((answer) => answer.decision === decision).map(({ signature }) => signature);
  const isToThePoint =
    decision === 'override' ? sawFacts(verifier, attempt) : ({ kind }: SignedAnswer) => kind === 'stopped';
  return (await signedAboutDraft(verifier, attempt, signatures)).some(
    (signed) =>
      signed.decision === decision &&
      isToThePoint(signed) &&
      isAmong({ name: signed.by, groups: signed.groups }, job.spec.cases.approvers),
  );
}
