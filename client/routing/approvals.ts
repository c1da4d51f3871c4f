/** How people have answered a job's latest runs. Finished runs need no worker, and each is read once. */

import { Readable } from 'node:stream';
import { LRUCache } from 'lru-cache';
import {
  type ApprovalStats,
  approvalStatsOf,
  type FirstAnswer,
  firstAnswerOf,
} from '../../workflows/core/record/first-answer.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import type { Countersign, RunSummary } from '../types.js';

const LATEST_RUNS = 200;
const CONCURRENCY = 16;

type Answered = Pick<FirstAnswer, 'verdict' | 'tookMs'>;

export function approvalReader(
  client: Pick<Countersign, 'runs' | 'get'>,
): (job: string) => Promise<ApprovalStats | undefined> {
  const answers = new LRUCache<string, Answered, RunSummary>({
    max: 100 * LATEST_RUNS,
    async fetchMethod(_execution, _stale, { context: run }) {
      const { request, verdict, tookMs = 0 } = firstAnswerOf(await client.get(run.runId, run)) ?? {};
      return { verdict: request?.kind === 'confirmation' ? verdict : undefined, tookMs };
    },
  });
  // The list can still name a run that has been deleted. One such run must not cost the figures of all others.
  const read = (run: RunSummary): Promise<Answered> =>
    answers.forceFetch(run.executionId, { context: run }).catch((error: unknown) => {
      if (error instanceof CountersignError && ['not_found', 'no_worker'].includes(error.code)) return { tookMs: 0 };
      throw error;
    });
  return async (job) => {
    const { items } = await client.runs({ job, finished: true, asked: true, pageSize: LATEST_RUNS });
    return approvalStatsOf(await Readable.from(items).map(read, { concurrency: CONCURRENCY }).toArray());
  };
}
