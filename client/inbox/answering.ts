import type { Verdict } from '../../workflows/core/protocol/record.js';
import type { Person } from '../../workflows/core/values/people.js';
import type { Countersign } from '../types.js';
import type { AnswerBody } from './api-types.js';
import { createAllowance } from './pacing.js';

/** A run takes 10,000 signals and then none. At this rate, one person would need three weeks to use them up. */
export const ANSWERS_PER_HOUR = 20;

export type SendAnswer = (person: Person, channel: 'inbox' | 'slack', body: AnswerBody) => Promise<Verdict>;

/** Passes an answer on under a proven identity. Whether it counts is for the run to judge and record. */
export function createAnswering(client: Countersign): SendAnswer {
  const spend = createAllowance(ANSWERS_PER_HOUR, 3_600_000, 'You have answered this run too often. Try in an hour.');
  return async ({ name, groups }, channel, body) => {
    spend(`${name}\n${body.runId}`);
    return client.answer({ ...body, by: name, groups, channel });
  };
}
