import type { Shown } from '../../workflows/core/approval/signed.js';
import type { Verdict } from '../../workflows/core/protocol/record.js';
import type { Person } from '../../workflows/core/values/people.js';
import { signerOf } from '../signing/signatures.js';
import type { AnswerBody } from './api-types.js';
import type { Inbox } from './inbox.js';
import { createAllowance } from './pacing.js';

/**
 * A run takes 10,000 signals and then none. At this rate, one person would need a week to use them up. Edits, comments
 * and decisions are counted apart, so that trying edit after edit never keeps anyone from deciding.
 */
export const ANSWERS_PER_HOUR = 20;

/** Without `shown` nothing says what the person saw, so the answer goes unsigned. */
export type SendAnswer = (
  person: Person,
  channel: 'inbox' | 'slack',
  body: Omit<AnswerBody, 'shown'>,
  shown?: Shown,
) => Promise<Verdict>;

/** Passes an answer on under a proven identity. Whether it counts is for the run to judge and record. */
export function createAnswering({ client, settings: { signingKey } }: Inbox): SendAnswer {
  const sign = signingKey && signerOf(signingKey);
  const { namespace } = client.temporal.options;
  const allowanceOf = (what: string): ((key: string) => void) =>
    createAllowance(ANSWERS_PER_HOUR, 3_600_000, `You have sent this run too many ${what}. Try in an hour.`);
  const [edits, comments, decisions] = [allowanceOf('edits'), allowanceOf('comments'), allowanceOf('decisions')];
  return async ({ name, groups }, channel, body, shown) => {
    const spend = body.answer === 'edit' ? edits : body.answer === 'comment' ? comments : decisions;
    spend(`${name}\n${body.runId}`);
    const answer = { ...body, by: name, groups, channel };
    const signature = shown && (await sign?.({ namespace, runId: body.runId }, answer, shown));
    return client.answer({ ...answer, signature });
  };
}
