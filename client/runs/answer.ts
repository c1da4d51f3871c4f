/** Sends an answer as a signal, and reads its verdict back. */

import { randomUUID } from 'node:crypto';
import { QueryNotRegisteredError } from '@temporalio/client';
import { readAnswer } from '../../workflows/core/approval/answer.js';
import { lateVerdict, malformed, refused } from '../../workflows/core/approval/judge.js';
import { openRequests } from '../../workflows/core/approval/request.js';
import { jobOfRun, QUERIES, SIGNALS } from '../../workflows/core/protocol/names.js';
import type { Answer, RunRecord, Verdict } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { runOf } from '../lists/lists.js';
import { CLOSED, type ClientContext, type RunRef } from '../temporal/context.js';
import { isUnanswered, unlessNotFound } from '../temporal/faults.js';
import { poll } from '../temporal/poll.js';
import type { AnswerOptions } from '../types.js';
import { readClosed } from './read.js';
import { reopenTerminated } from './reopen.js';

/** A run has no verdict on an edit until it has reviewed it. */
const VERDICT_WAITS_MS = [20, 100, 400, 1500, 3000, 5000];

const UNJUDGED = 'Temporal has stored the answer, and no worker has judged it yet.';

const queued = (answerId: string, why = UNJUDGED): Verdict => ({
  status: 'queued',
  answerId,
  message: `Queued: ${why}`,
});

type Sent = Answer & { id: string };

function verdictIn(record: RunRecord, { id, requestId }: Pick<Sent, 'id' | 'requestId'>): Verdict {
  const recorded = record.answers.find((answer) => answer.id === id)?.verdict;
  // An answer that no worker saw before the run was terminated has had no effect, whatever a replay makes of it.
  if (record.status === 'terminated') return refused('terminated', 'The run was terminated.');
  return recorded ?? lateVerdict(record, requestId);
}

export async function readVerdict(
  context: ClientContext,
  run: RunRef,
  answer: Pick<Sent, 'id' | 'requestId'>,
): Promise<Verdict> {
  try {
    const verdict = await poll(VERDICT_WAITS_MS, () =>
      context.queryOpen<Verdict | null>(run, QUERIES.verdict, answer.id),
    );
    return verdict === CLOSED ? verdictIn(await readClosed(context, run), answer) : (verdict ?? queued(answer.id));
  } catch (error) {
    if (error instanceof QueryNotRegisteredError) return refused('no_open_request', 'Nothing waits for an answer.');
    // The answer is stored, so whatever keeps its verdict from us must not read as a failure to send it.
    const unread = error instanceof CountersignError || isUnanswered(error);
    return queued(answer.id, unread ? UNJUDGED : `the answer is stored. ${(error as Error).message}`);
  }
}

/** The verdict, or nothing if the workflow has closed. */
async function deliver(context: ClientContext, run: RunRef, answer: Sent): Promise<Verdict | undefined> {
  const signalled = context.temporal.workflow.getHandle(run.runId, run.executionId).signal(SIGNALS.answer, answer);
  return signalled.then(() => readVerdict(context, run, answer), unlessNotFound);
}

export async function sendAnswer(
  context: ClientContext,
  { runId: given, ...options }: AnswerOptions & Pick<Answer, 'sentAt'>,
): Promise<Verdict> {
  const read = readAnswer(options, Date.now());
  if (read.malformed) return malformed(read.malformed);
  const { requestId } = read;
  // A test's clock may be ahead of this one, but nobody gets to date an answer back.
  const sentAt = new Date(Math.max(Date.now(), Date.parse(options.sentAt ?? '') || 0)).toISOString();
  const answer: Sent = { ...options, channel: options.channel ?? 'client', requestId, sentAt, id: randomUUID() };
  const runId = given ?? (await runOf(context, requestId));
  let verdict = context.localJobs.has(jobOfRun(runId)) ? await deliver(context, { runId }, answer) : undefined;
  while (!verdict) {
    // This decodes the memo, so a client with the wrong codec fails here. Its signal would have blocked the run.
    const described = await context.temporal.workflow.getHandle(runId).describe();
    const run = { runId, executionId: described.runId };
    if (described.status.name === 'RUNNING') verdict = await deliver(context, run, answer);
    else {
      const record = await readClosed(context, run);
      if (openRequests(record).some(({ id }) => id === requestId)) await reopenTerminated(context, described);
      else verdict = verdictIn(record, answer);
    }
  }
  return verdict;
}
