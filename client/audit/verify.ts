/** Holds one exported record against the signatures in it. It needs no server, and knows nothing of the job's policy. */

import { callsOf } from '../../workflows/core/acting/procedure.js';
import {
  askedOf,
  matterOf,
  payloadOf,
  type SignedAnswer,
  type Verifier,
} from '../../workflows/core/approval/signed.js';
import { jobOfRun } from '../../workflows/core/protocol/names.js';
import type { AnswerRecord, RequestRecord, RunRecord } from '../../workflows/core/protocol/record.js';
import { canonical } from '../../workflows/core/values/json.js';

/** On whose word a run acted. */
export type Authority = 'signed' | 'unsigned' | 'automatic' | 'no_action';

export interface Verification {
  authority: Authority;
  /** Where the record and its signatures disagree. */
  faults: string[];
  /** A source that lapses no approval may have changed since, so this is no fault. */
  factsDiffer: boolean;
  /** Digests of what let it act, and when it first did. Two records with a digest in common tell of one approval. */
  use?: { grounds: string[]; at?: string };
}

type Checked = AnswerRecord & { proof?: SignedAnswer };

const sameSet = (a: string[], b: string[]): boolean => canonical(a.toSorted()) === canonical(b.toSorted());

function faultOfAnswer(
  record: RunRecord,
  answer: Checked,
  { digest }: Verifier,
  namespace?: string,
): string | undefined {
  const { proof, by, requestId, decision } = answer;
  const whose = `${by}'s answer to ${requestId}`;
  if (!proof) return answer.signed ? `None of the keys has signed ${whose}.` : undefined;
  const place = { namespace: namespace ?? proof.namespace, runId: record.runId };
  const stated = payloadOf(place, answer, proof, proof.at, digest);
  const request = record.requests.find(({ id }) => id === requestId);
  const draft =
    request?.kind === 'confirmation' ? record.rounds.find(({ round }) => round === request.round)?.draft : undefined;
  const asked = request && askedOf(request, digest);
  const differing = Object.entries({
    namespace: stated.namespace !== proof.namespace,
    run: stated.runId !== proof.runId,
    request: stated.requestId !== proof.requestId || asked?.kind !== proof.kind || asked.request !== proof.request,
    name: by !== proof.by,
    decision: decision !== proof.decision || stated.decision !== proof.decision,
    draft: draft !== undefined && digest(draft) !== proof.draft,
    // The record keeps neither an edit as it was sent nor a number of rounds.
    note: decision !== 'edit' && decision !== 'send_back' && stated.content !== proof.content,
  }).flatMap(([part, differs]) => (differs ? part : []));
  return differing.length > 0 ? `The signature on ${whose} is for another ${differing.join(' and ')}.` : undefined;
}

function faultOfDecision(
  { id, decision, decidedBy = [], quorum, votes }: RequestRecord,
  answers: Checked[],
): string | undefined {
  const given = answers.filter(
    (answer) => answer.requestId === id && answer.decision !== 'comment' && answer.decision !== 'release',
  );
  const deciding = given.filter((answer) => answer.decision === decision).map(({ by }) => by);
  const isMet = new Set(deciding).size >= (decision === 'approve' ? quorum : 1);
  // Any answer but an approval closes its request.
  const isOverruled = given.some((answer) => answer.decision !== 'approve' && answer.decision !== decision);
  const areCast = votes.every((name) => given.some((answer) => answer.by === name && answer.decision === 'approve'));
  const follows = areCast && !isOverruled && (!decision || (isMet && sameSet(deciding, decidedBy)));
  return follows ? undefined : `The decision on ${id} does not follow from its answers.`;
}

/** The requests that let the run act: every stage of the last approval. */
function lastApproval({ requests }: RunRecord): RequestRecord[] {
  const asked = requests.filter(({ kind }) => kind === 'confirmation');
  return asked.slice(-(asked.at(-1)?.stage?.of ?? 1));
}

function judgeActions(record: RunRecord, answers: Checked[], { digest }: Verifier): Verification {
  const calls = callsOf(record);
  if (calls.length === 0) {
    const faults = record.status === 'completed' ? ['It is marked as completed, but has no action.'] : [];
    return { authority: 'no_action', faults, factsDiffer: false };
  }
  const stages = lastApproval(record);
  const votes = answers.filter(
    ({ requestId, decision }) => decision === 'approve' && stages.some(({ id }) => id === requestId),
  );
  const voters = votes.map(({ by }) => by);
  const undos = answers.filter(({ decision }) => decision === 'undo');
  const isAutomatic = calls.every(({ approvedBy }) => approvedBy.length === 0);
  const relied = [...(isAutomatic ? [] : votes), ...undos];
  const { draft, evidence } = matterOf(record, digest);
  const isWhole =
    stages.length === (stages.at(-1)?.stage?.of ?? 1) &&
    stages.every(({ decision, stage }, index) => decision === 'approve' && (stage?.number ?? 1) === index + 1) &&
    new Set(voters).size === voters.length;
  const faults = [
    // Once people have been asked, the policy cannot do without them.
    isAutomatic && stages.length > 0 && 'People were asked, but its action names none of them.',
    !isAutomatic && !isWhole && 'It acted without an approval in every stage.',
    !isAutomatic &&
      !calls.every(({ approvedBy }) => sameSet(approvedBy, voters)) &&
      'Its action names other people than those who approved.',
    calls.some(({ undo }) => undo) && undos.length === 0 && 'An action was undone, and nobody said to.',
    relied.some(({ proof }) => proof && proof.draft !== draft) &&
      'The draft that it acted on is not the one that was signed.',
    ['rejected', 'refused'].includes(record.status) && `It is marked as ${record.status}, but has acted.`,
  ].flatMap((fault) => fault || []);
  const authority = relied.some(({ proof }) => !proof) ? 'unsigned' : isAutomatic ? 'automatic' : 'signed';
  const factsDiffer = votes.some(({ proof }) => (proof?.evidence ?? evidence) !== evidence);
  const proofs = relied.flatMap(({ proof }) => proof ?? []);
  const grounds = proofs.length > 0 ? proofs.map(digest) : [digest([record.runId, record.startedAt])];
  return { authority, faults, factsDiffer, use: { grounds, at: calls[0]?.startedAt } };
}

/** @param namespace A record does not say where it is from, so without this, any will do. */
export async function verifyRecord(record: RunRecord, verifier: Verifier, namespace?: string): Promise<Verification> {
  // A workflow of a team's own has no action on its record, and nothing verifies its answers.
  if (record.key === undefined && !record.action) return { authority: 'no_action', faults: [], factsDiffer: false };
  const read = record.answers.map(
    async (answer): Promise<Checked> => ({
      ...answer,
      proof: answer.signature ? await verifier.read(answer.signature) : undefined,
    }),
  );
  const answers = (await Promise.all(read)).filter(({ verdict, proof }) => verdict.status === 'counted' || proof);
  const judged = judgeActions(record, answers, verifier);
  const faults = [
    jobOfRun(record.runId) === record.job ? undefined : 'Its id is that of another job.',
    ...answers.map((answer) => faultOfAnswer(record, answer, verifier, namespace)),
    ...record.requests.map((request) => faultOfDecision(request, answers)),
  ].flatMap((fault) => fault ?? []);
  return { ...judged, faults: [...faults, ...judged.faults] };
}
