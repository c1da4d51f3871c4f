import { setTimeout as sleep } from 'node:timers/promises';
import { Runtime } from '@temporalio/worker';
import type { Logger } from 'pino';
import { countStuck } from '../../client/lists/stuck.js';
import { literal } from '../../client/temporal/search.js';
import type { Countersign } from '../../client/types.js';
import { REQUEST_KINDS } from '../../workflows/core/approval/request.js';
import { ATTRIBUTES, taskQueueOf } from '../../workflows/core/protocol/names.js';
import type { RequestKind } from '../../workflows/core/protocol/record.js';

const INTERVAL_MS = 15_000;
/** A namespace gets ten list requests a second, and the inbox needs them more. */
const PAUSE_MS = 500;

async function countWaiting(client: Countersign, job: string, kind: RequestKind): Promise<number> {
  // Some unknown outcomes belong to terminated runs, and the index alone cannot tell which of those are settled.
  if (kind === 'outcome') return (await client.pending({ job, kind, pageSize: 1000 })).items.length;
  const waiting = `${ATTRIBUTES.state.name} = ${literal(kind)} AND ExecutionStatus = 'Running'`;
  return (await client.temporal.workflow.count(`${ATTRIBUTES.job.name} = ${literal(job)} AND ${waiting}`)).count;
}

/** Counts in Temporal's index, since requests outlive the worker that opened them. Returns a function that stops it. */
export function gaugeWaiting(client: Countersign, jobs: string[], log: Logger): () => void {
  const stopping = new AbortController();
  const { signal } = stopping;
  const { namespace } = client.temporal.options;
  const gauge = Runtime.instance().metricMeter.createGauge(
    'countersign_requests_waiting',
    'int',
    undefined,
    'Requests that wait for a person',
  );
  const stuck = Runtime.instance().metricMeter.createGauge(
    'countersign_runs_stuck',
    'int',
    undefined,
    'Runs that cannot go on',
  );

  async function refresh(job: string, kind: RequestKind | 'stuck'): Promise<void> {
    const taskQueue = taskQueueOf(job);
    try {
      if (kind === 'stuck') stuck.set(await countStuck(client.temporal, job), { namespace, taskQueue });
      else gauge.set(await countWaiting(client, job, kind), { namespace, taskQueue, kind });
    } catch (error) {
      if (!signal.aborted) log.warn({ error, taskQueue }, 'Could not count the waiting requests');
    }
  }

  async function keepCounting(): Promise<void> {
    for (;;) {
      for (const job of jobs) {
        for (const kind of [...REQUEST_KINDS, 'stuck' as const]) {
          await refresh(job, kind);
          await sleep(PAUSE_MS, undefined, { signal });
        }
      }
      await sleep(INTERVAL_MS, undefined, { signal });
    }
  }

  // Only the abort ends it.
  keepCounting().catch(() => {});
  return () => stopping.abort();
}
