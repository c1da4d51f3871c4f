import { setTimeout as sleep } from 'node:timers/promises';
import { Runtime } from '@temporalio/worker';
import type { Logger } from 'pino';
import { countStuckOn } from '../../client/lists/stuck.js';
import type { Roster } from '../../client/temporal/rosters.js';
import { among, literal } from '../../client/temporal/search.js';
import type { Countersign } from '../../client/types.js';
import { REQUEST_KINDS } from '../../workflows/core/approval/request.js';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';
import type { RequestKind } from '../../workflows/core/protocol/record.js';

const INTERVAL_MS = 15_000;
/** A namespace gets ten list requests a second, and the inbox needs them more. */
const PAUSE_MS = 500;

async function countWaiting(client: Countersign, jobs: string[], kind: RequestKind): Promise<number> {
  // Some unknown outcomes belong to terminated runs, and the index alone cannot tell which of those are settled.
  if (kind === 'outcome') {
    const { items } = await client.pending({ job: jobs.length === 1 ? jobs[0] : undefined, kind, pageSize: 1000 });
    return items.filter(({ job }) => jobs.includes(job)).length;
  }
  const waiting = `${ATTRIBUTES.state.name} = ${literal(kind)} AND ExecutionStatus = 'Running'`;
  return (await client.temporal.workflow.count(`${among(ATTRIBUTES.job.name, jobs)} AND ${waiting}`)).count;
}

/** Counts in Temporal's index, since requests outlive the worker that opened them. Returns a function that stops it. */
export function gaugeWaiting(client: Countersign, queues: Roster[], log: Logger): () => void {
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

  async function refresh({ taskQueue, jobs }: Roster, kind: RequestKind | 'stuck'): Promise<void> {
    try {
      if (kind === 'stuck') stuck.set(await countStuckOn(client.temporal, [taskQueue]), { namespace, taskQueue });
      else gauge.set(await countWaiting(client, jobs, kind), { namespace, taskQueue, kind });
    } catch (error) {
      if (!signal.aborted) log.warn({ error, taskQueue }, 'Could not count the waiting requests');
    }
  }

  async function keepCounting(): Promise<void> {
    for (;;) {
      for (const queue of queues) {
        for (const kind of [...REQUEST_KINDS, 'stuck' as const]) {
          await refresh(queue, kind);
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
