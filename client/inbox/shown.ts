/**
 * What a page showed, so that the inbox signs for that and not for what the run says later. The page holds it sealed,
 * so any inbox with the same secret can sign, and needs no worker to.
 */

import { isJobRun } from '../../workflows/core/approval/access.js';
import { openRequests } from '../../workflows/core/approval/request.js';
import { type Shown, shownOf } from '../../workflows/core/approval/signed.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { normalise, type Person } from '../../workflows/core/values/people.js';
import { digest } from '../signing/signatures.js';
import type { AnswerBody, RunView } from './api-types.js';
import type { Inbox } from './inbox.js';
import { Refused } from './refused.js';

const LIFE_SECONDS = 86_400;

interface Note {
  to: string;
  shown: Shown;
}

const addressOf = ({ name }: Person, runId: string, requestId: string): string =>
  digest([name, runId, normalise(requestId)]);

export async function sealShown(
  { seal, settings }: Inbox,
  person: Person,
  record: RunRecord,
): Promise<RunView['shown']> {
  if (!settings.signingKey || !isJobRun(record)) return undefined;
  const sealed = openRequests(record).map(async (request) => {
    const note: Note = { to: addressOf(person, record.runId, request.id), shown: shownOf(record, request, digest) };
    return [request.id, await seal.close('shown', note, LIFE_SECONDS)];
  });
  return Object.fromEntries(await Promise.all(sealed));
}

export async function openShown(
  { seal }: Inbox,
  person: Person,
  { runId, requestId }: AnswerBody,
  sealed?: string,
): Promise<Shown | undefined> {
  if (sealed === undefined) return undefined;
  const note = await seal.open<Note>('shown', sealed);
  if (note?.to === addressOf(person, runId, requestId)) return note.shown;
  throw new Refused('invalid_input', 'The inbox did not show you this request within the last day. Reload the page.');
}
