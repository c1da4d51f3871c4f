/** Sends an answer as a signal, and reads its verdict back. */

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { QueryNotRegisteredError } from '@temporalio/client';
import { readAnswer } from '../workflows/core/answer.js';
import { CountersignError } from '../workflows/core/error.js';
import { jobOfRun, QUERIES, SIGNALS } from '../workflows/core/names.js';
import type { Answer, RunRecord, Verdict } from '../workflows/core/record.js';
import { openRequests } from '../workflows/core/request.js';
import { lateVerdict, malformed, refused } from '../workflows/core/rules.js';
import { isUnanswered, unlessNotFound } from './faults.js';
import { CLOSED, type Link, type RunRef } from './link.js';
import { runOf } from './lists.js';
import { readClosed } from './read.js';
import { reopen } from './reopen.js';
import type { AnswerOptions } from './types.js';

/** A run has no verdict on an edit until it has reviewed it. */
const VERDICT_WAITS_MS = [0, 20, 100, 400, 1500, 3000, 5000];

const QUEUED: Verdict = {
  status: 'queued',
  message: 'Queued: Temporal has stored the answer, and no worker has judged it yet.',
};

type Sent = Answer & { id: string };

function verdictIn(record: RunRecord, { id, requestId }: Sent): Verdict {
  const recorded = record.answers.find((answer) => answer.id === id)?.verdict;
  // An answer that no worker saw before the run was terminated has had no effect, whatever a replay makes of it.
  if (record.status === 'terminated') return refused('terminated', 'The run was terminated.');
  return recorded ?? lateVerdict(record, requestId);
}

async function readVerdict(link: Link, run: RunRef, answer: Sent): Promise<Verdict> {
  try {
    for (const waitMs of VERDICT_WAITS_MS) {
      if (waitMs > 0) await sleep(waitMs);
      const verdict = await link.queryOpen<Verdict | null>(run, QUERIES.verdict, answer.id);
      if (verdict === CLOSED) return verdictIn(await readClosed(link, run), answer);
      if (verdict) return verdict;
    }
  } catch (error) {
    if (error instanceof QueryNotRegisteredError) return refused('no_open_request', 'Nothing waits for an answer.');
    // The answer is stored, so whatever keeps its verdict from us must not read as a failure to send it.
    const unread = error instanceof CountersignError || isUnanswered(error);
    if (!unread) return { ...QUEUED, message: `Queued: the answer is stored. ${(error as Error).message}` };
  }
  return QUEUED;
}

/** The verdict, or nothing if the workflow has closed. */
async function deliver(link: Link, run: RunRef, answer: Sent): Promise<Verdict | undefined> {
  const signalled = link.temporal.workflow.getHandle(run.runId, run.executionId).signal(SIGNALS.answer, answer);
  return signalled.then(() => readVerdict(link, run, answer), unlessNotFound);
}

export async function sendAnswer(link: Link, { runId: given, ...options }: AnswerOptions): Promise<Verdict> {
  const read = readAnswer(options, Date.now());
  if (read.malformed) return malformed(read.malformed);
  const { requestId } = read;
  const sentAt = new Date().toISOString();
  const answer: Sent = { ...options, channel: options.channel ?? 'client', requestId, sentAt, id: randomUUID() };
  const runId = given ?? (await runOf(link, requestId));
  let verdict = link.localJobs.has(jobOfRun(runId)) ? await deliver(link, { runId }, answer) : undefined;
  while (!verdict) {
    // This decodes the memo, so a client with the wrong codec fails here. Its signal would have blocked the run.
    const described = await link.temporal.workflow.getHandle(runId).describe();
    const run = { runId, executionId: described.runId };
    if (described.status.name === 'RUNNING') verdict = await deliver(link, run, answer);
    else {
      const record = await readClosed(link, run);
      if (openRequests(record).some(({ id }) => id === requestId)) await reopen(link, described);
      else verdict = verdictIn(record, answer);
    }
  }
  return verdict;
}
