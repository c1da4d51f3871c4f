/**
 * What a page showed, so that the inbox signs for that and not for what the run says later. The page holds the note,
 * under a MAC, so any inbox with the same secret can sign, and needs no worker to. Each poll of a page makes one, and a
 * seal would cost as much as the signature.
 */

import { createHmac, timingSafeEqual } from 'node:crypto';
import { isJobRun } from '../../workflows/core/approval/access.js';
import { openRequests } from '../../workflows/core/approval/request.js';
import { type Shown, shownOf } from '../../workflows/core/approval/signed.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { normalise, type Person } from '../../workflows/core/values/people.js';
import { textOfKey } from '../signing/keys.js';
import { digest } from '../signing/signatures.js';
import type { AnswerBody, RunView } from './api-types.js';
import { Refused } from './refused.js';
import type { InboxSettings } from './settings.js';

const LIFE_MS = 86_400_000;

type Secrets = Pick<InboxSettings, 'secret' | 'signingKey'>;
type Answered = Pick<AnswerBody, 'runId' | 'requestId'>;

function withMac(
  { secret, signingKey }: Secrets,
  { name }: Person,
  { runId, requestId }: Answered,
  body: string,
): string {
  const key = secret ?? (signingKey ? textOfKey(signingKey) : '');
  const covered = JSON.stringify(['countersign shown', name, runId, normalise(requestId), body]);
  return `${body}.${createHmac('sha256', key).update(covered).digest('base64url')}`;
}

export function noteShown(
  secrets: Secrets,
  person: Person,
  record: RunRecord,
  { withEvidence = true } = {},
): RunView['shown'] {
  if (!secrets.signingKey || !isJobRun(record)) return undefined;
  const notes = openRequests(record).map((request) => {
    const shown: Shown = { ...shownOf(record, request, digest), ...(!withEvidence && { evidence: undefined }) };
    const body = Buffer.from(JSON.stringify([shown, Date.now()])).toString('base64url');
    return [request.id, withMac(secrets, person, { runId: record.runId, requestId: request.id }, body)];
  });
  return Object.fromEntries(notes);
}

export function readShown(secrets: Secrets, person: Person, answered: Answered, note?: string): Shown | undefined {
  if (note === undefined || !secrets.signingKey) return undefined;
  const [body = ''] = note.split('.');
  const [given, expected] = [Buffer.from(note), Buffer.from(withMac(secrets, person, answered, body))];
  if (given.length === expected.length && timingSafeEqual(given, expected)) {
    const [shown, atMs] = JSON.parse(Buffer.from(body, 'base64url').toString()) as [Shown, number];
    if (Date.now() - atMs < LIFE_MS) return shown;
  }
  throw new Refused('invalid_input', 'The inbox did not show you this request within the last day. Reload the page.');
}
