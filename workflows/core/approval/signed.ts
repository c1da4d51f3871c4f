/** What a signature on an answer covers. The cryptography is the client's, and is handed in. */

import type { Answer, Decision, RequestKind, RequestRecord, RunRecord } from '../protocol/record.js';
import { canonical } from '../values/json.js';
import { normalise } from '../values/people.js';
import { decisionOf } from './answer.js';

/** SHA-256 of a value's canonical JSON. */
export type Digest = (value: unknown) => string;

/** Digests of what a person had before them. */
export interface Shown {
  draft: string;
  /** Of the facts and the evidence. Absent where the channel shows only the draft. */
  evidence?: string;
  kind: RequestKind;
  /** Of the question, the quorum and the stage. */
  request: string;
}

/** What a run is about at one time, whichever request is open. */
export type Matter = Required<Pick<Shown, 'draft' | 'evidence'>>;

/** A signature's payload. Exports hold it, so it may only gain fields. */
export interface SignedAnswer extends Shown {
  namespace: string;
  runId: string;
  requestId: string;
  /** Absent where the text is not recognised. */
  decision?: Decision;
  by: string;
  groups: string[];
  at: string;
  /** A digest of the note, the edited draft, the rounds and whether edits are dropped. */
  content: string;
}

export interface Verifier {
  digest: Digest;
  /** The payload, if one of the known keys has signed it. */
  read(signature: string): Promise<SignedAnswer | undefined>;
}

export type Signable = Pick<
  Answer,
  'requestId' | 'answer' | 'by' | 'groups' | 'note' | 'draft' | 'rounds' | 'dropEdits'
>;

export type Place = Pick<SignedAnswer, 'namespace' | 'runId'>;

export const matterOf = (
  { draft, facts, evidence, links = [] }: Pick<RunRecord, 'draft' | 'facts' | 'evidence' | 'links'>,
  digest: Digest,
): Matter => ({
  draft: digest(draft ?? null),
  evidence: digest([facts, evidence, links.map(({ label, sha256 }) => [label, sha256 ?? null])]),
});

export const askedOf = (
  { kind, question, quorum, stage }: RequestRecord,
  digest: Digest,
): Pick<Shown, 'kind' | 'request'> => ({
  kind,
  request: digest([question, quorum, stage?.number ?? 1, stage?.of ?? 1]),
});

export const shownOf = (record: RunRecord, request: RequestRecord, digest: Digest): Shown => ({
  ...matterOf(record, digest),
  ...askedOf(request, digest),
});

/** The same for an answer as it is sent and as its run has read it. */
export function payloadOf(place: Place, answer: Signable, shown: Shown, at: string, digest: Digest): SignedAnswer {
  const { requestId, by, groups = [], note, draft, rounds, dropEdits } = answer;
  return {
    ...{ namespace: place.namespace, runId: place.runId, requestId: normalise(requestId) },
    ...{ decision: decisionOf(answer.answer), by: normalise(by), groups, at },
    ...{ draft: shown.draft, evidence: shown.evidence, kind: shown.kind, request: shown.request },
    content: digest([note?.trim() || null, draft ?? null, rounds ?? null, ...(dropEdits ? [true] : [])]),
  };
}

export const isAbout = (signed: SignedAnswer, { namespace, runId }: Place, shown: Matter): boolean =>
  signed.namespace === namespace &&
  signed.runId === runId &&
  signed.draft === shown.draft &&
  (signed.evidence ?? shown.evidence) === shown.evidence;

/** Whether this very answer, given to this run about what it now shows, is what was signed. */
export function isSignedAs(
  signed: SignedAnswer,
  place: Place,
  answer: Signable,
  shown: Matter,
  digest: Digest,
): boolean {
  return (
    isAbout(signed, place, shown) &&
    canonical(signed) === canonical(payloadOf(place, answer, signed, signed.at, digest))
  );
}
