import type { KeyObject } from 'node:crypto';
import type { Client } from '@temporalio/client';
import type { Services } from '../../activities/action/services.js';
import { resultWithin } from '../../activities/time-limit.js';
import { keepersOn } from '../../client/keepers/claims.js';
import { findEarlier, readStanding } from '../../client/runs/executions.js';
import { pendingGoAhead } from '../../client/runs/go-ahead.js';
import { reportLate } from '../../client/runs/late-result.js';
import { verifierOf } from '../../client/signing/signatures.js';
import { ClientContext } from '../../client/temporal/context.js';
import { isIdTooLong, unlessNotFound } from '../../client/temporal/faults.js';

const CLOSING_MS = 10_000;

/** One set serves all of a worker's jobs, so that they share their calls to the keepers. */
export function servicesOn(temporal: Client, publicKeys: KeyObject[]): Services {
  const context = new ClientContext(temporal);
  const keepers = keepersOn(temporal);
  const closing = new AbortController();
  const reports: Promise<void>[] = [];
  return {
    keepers,
    verifier: publicKeys.length > 0 ? verifierOf(publicKeys) : undefined,
    findEarlier: (runId, executionId) => findEarlier(context, runId, executionId),
    readRun: (runId) =>
      readStanding(context, runId).catch((error: unknown) => (isIdTooLong(error) ? undefined : unlessNotFound(error))),
    hasGoAhead: async (runId) => !!(await pendingGoAhead(context, await temporal.workflow.getHandle(runId).describe())),
    reportLate(runId, late) {
      const report = reportLate(context, runId, late, closing.signal);
      reports.push(report);
      return report;
    },
    async close() {
      await resultWithin(CLOSING_MS, Promise.allSettled([keepers.flush(), ...reports]));
      closing.abort();
    },
  };
}
