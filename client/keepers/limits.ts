/** Held locks and totals, for people. */

import { holdsLocks, openRequests } from '../../workflows/core/approval/request.js';
import { KEEPER_IDS, KEEPERS, type KeeperReport, keeperOfLock } from '../../workflows/core/protocol/keeper.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { shortHash } from '../../workflows/core/values/hash.js';
import type { ClientContext } from '../temporal/context.js';
import { isUnanswered } from '../temporal/faults.js';
import type { HeldLock, Limits, LimitTotal } from '../types.js';
import { KeeperWorkflows } from './keeper-workflows.js';
import { unseal } from './sealing.js';

/** A query that went to a worker as it stopped is never answered, so it is sent again. */
const QUERY_WAITS_MS = [2000, 5000, 8000];

async function reportsOf({ temporal }: ClientContext, locks?: string[]): Promise<KeeperReport[]> {
  const workflows = new KeeperWorkflows(temporal);
  const keepers = locks ? [...new Set(locks.map(keeperOfLock))] : KEEPER_IDS;
  const question = { nowMs: Date.now(), locks: locks?.map(shortHash) };
  const ask = (keeper: string, [waitMs = 0, ...later]: number[]): Promise<KeeperReport | undefined> =>
    temporal
      .withDeadline(Date.now() + waitMs, () => workflows.report(keeper, question))
      .catch((error: unknown) =>
        later.length > 0 && isUnanswered(error) ? ask(keeper, later) : Promise.reject(error),
      );
  const reports = await Promise.all(keepers.map((keeper) => ask(keeper, QUERY_WAITS_MS)));
  return reports.flatMap((report) => report ?? []);
}

export async function readLimits(context: ClientContext): Promise<Limits> {
  const { temporal } = context;
  const reports = await reportsOf(context).catch((cause: unknown) => {
    if (!isUnanswered(cause)) throw cause;
    const message = `No worker answers on the queue "${KEEPERS.queue}". Start one for a job that has a lock or a limit.`;
    throw new CountersignError('no_worker', message, { cause });
  });
  const lockOf = async ({ label, sinceMs, ...held }: KeeperReport['locks'][number]): Promise<HeldLock> => ({
    ...{ lock: await unseal(temporal, label), ...held },
    since: new Date(sinceMs).toISOString(),
  });
  const totalOf = async ({ rule, label, total }: KeeperReport['totals'][number]): Promise<LimitTotal> => {
    const { limit, max, perMs, countsRuns, onlyAuto } = rule;
    return {
      limit,
      by: rule.hasBy ? await unseal(temporal, label) : undefined,
      total,
      max,
      perMs,
      countsRuns,
      onlyAuto,
    };
  };
  const locks = await Promise.all(reports.flatMap((report) => report.locks.map(lockOf)));
  const totals = await Promise.all(reports.flatMap((report) => report.totals.map(totalOf)));
  return {
    totals: totals.sort((a, b) => a.limit.localeCompare(b.limit) || b.total - a.total),
    locks: locks.sort((a, b) => a.since.localeCompare(b.since)),
  };
}

/** A queue moves without its runs hearing of it, so who holds a lock and how many wait are read from its keeper. */
export async function withQueues(context: ClientContext, record: RunRecord): Promise<RunRecord> {
  const { waitingFor, claim } = record;
  const [request] = openRequests(record);
  const names = waitingFor ? [waitingFor.lock] : request && holdsLocks(claim) && claim.locks;
  const reports = names && (await reportsOf(context, names).catch(() => undefined));
  if (!reports) return record;
  const locks = reports.flatMap((report) => report.locks);
  if (waitingFor) {
    const holder = locks.find(({ runId }) => runId !== record.runId);
    return { ...record, waitingFor: { ...waitingFor, runId: holder?.runId ?? waitingFor.runId } };
  }
  const waitingRuns = locks.reduce((sum, { runId, waiting }) => sum + (runId === record.runId ? waiting : 0), 0);
  return { ...record, requests: record.requests.map((one) => (one === request ? { ...one, waitingRuns } : one)) };
}
