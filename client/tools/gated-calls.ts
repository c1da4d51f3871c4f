import { createHash } from 'node:crypto';
import type { WorkflowExecutionDescription } from '@temporalio/client';
import { ATTRIBUTES, runIdOf } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import { readerToken } from '../../workflows/core/record/listing.js';
import type { CountersignError, ErrorCode } from '../../workflows/core/values/error.js';
import { canonical } from '../../workflows/core/values/json.js';
import { startMemoOf } from '../runs/executions.js';
import { unlessNotFound } from '../temporal/faults.js';
import { literal } from '../temporal/search.js';
import type { Countersign } from '../types.js';
import { moveBookmark, readBookmark, setBookmarkOnce } from './bookmarks.js';
import { lastActedMs, type RecentChanges } from './recent-changes.js';
import type { GuardedCall } from './transport.js';

/** How long an identical call that has no id can get the last one's reply. */
const REPLAY_MS = 10 * 60_000;

export interface GatedCallsOptions {
  job: JobHandle | string;
  requester: string;
  /** Keeps this requester's calls apart from others', and counts what it does through other jobs as a change. */
  perAgent?: boolean;
  changes: RecentChanges;
}

/** Gives the input of a new run, or throws. `last` is the identical call before it. */
export type InputOf = (last?: RunRecord) => Promise<unknown>;

export interface Entered {
  id: string;
  /** It gets the reply of an earlier call, which is over. */
  replay: boolean;
}

const CALL_ID = /^[\w-]+\.[0-9a-f]{24}\.\d+$/;

export const hashOf = (value: unknown): string =>
  createHash('sha256').update(canonical(value)).digest('hex').slice(0, 24);

const unless =
  (code: ErrorCode) =>
  (error: CountersignError): undefined => {
    if (error.code !== code) throw error;
  };

/**
 * The runs of one job's tool calls. Identical calls share a prefix and are numbered after it, which gives the run's
 * key. Temporal lets a key start once, so processes that race need no lock, and one that restarts needs no memory.
 *
 * Most calls are the first of their kind, and cost only their run, whose memo holds the call's id. Repeats leave
 * bookmarks: one for the prefix, which says where to count from, and one for each call id, which says which run it got.
 */
export class GatedCalls {
  readonly #client: Countersign;
  readonly #options: GatedCallsOptions;
  readonly #job: string;

  constructor(client: Countersign, options: GatedCallsOptions) {
    this.#client = client;
    this.#options = options;
    this.#job = typeof options.job === 'string' ? options.job : options.job.name;
  }

  /** Finds this very call, or joins the identical one that is pending or still stands, or else starts a run. */
  async enter(call: GuardedCall, inputOf: InputOf): Promise<Entered> {
    const { temporal } = this.#client;
    const prefix = this.#prefixOf(call);
    const callId = call.callId === undefined ? undefined : hashOf(call.callId);
    const [series, own] = [this.runIdOf(prefix), this.runIdOf(`${prefix}call-${callId}`)];
    const entered = (number: number, replay = false): Entered => ({ id: prefix + number, replay });

    let [first, from] = await Promise.all([this.#describe(`${prefix}1`), readBookmark(temporal, series)]);
    if (!first && !this.#options.perAgent) from ??= await this.#latestListed(series);
    if (!first && !from) {
      if ((await this.#start(call, `${prefix}1`, await inputOf(), callId)) || !callId) return entered(1);
      first = await this.#describe(`${prefix}1`);
    }
    if (callId && first && startMemoOf(first)?.callId === callId) return entered(1);

    let number = callId ? await readBookmark(temporal, own) : undefined;
    if (number) {
      // Its process may have died between the bookmark and the start.
      if (!(await this.#describe(prefix + number))) await this.#start(call, prefix + number, await inputOf(), callId);
      return entered(number);
    }
    const { latest, last } = await this.#latest(prefix, from);
    if (last !== 'pending' && last && !callId && (await this.#stands(last))) return entered(latest, true);
    if (last === 'pending') return entered(callId ? await setBookmarkOnce(temporal, own, latest) : latest);

    const input = await inputOf(last);
    await moveBookmark(temporal, series, latest);
    number = callId ? await setBookmarkOnce(temporal, own, latest + 1) : latest + 1;
    await this.#start(call, prefix + number, input, callId);
    return entered(number);
  }

  /** Only this job's calls can be read, whatever the id. */
  async get(id: string): Promise<RunRecord | undefined> {
    return CALL_ID.test(id) ? this.#client.get(this.runIdOf(id)).catch(unless('not_found')) : undefined;
  }

  runIdOf(id: string): string {
    return runIdOf(this.#job, id);
  }

  #prefixOf({ tool, arguments: values, onBehalfOf, conversation }: GuardedCall): string {
    const { requester, perAgent } = this.#options;
    const caller = perAgent ? [requester, onBehalfOf, conversation] : [];
    return `${tool.replace(/[^\w-]/g, '_').slice(0, 40)}.${hashOf([tool, values, ...caller])}.`;
  }

  #describe(id: string): Promise<WorkflowExecutionDescription | undefined> {
    return this.#client.temporal.workflow.getHandle(this.runIdOf(id)).describe().catch(unlessNotFound);
  }

  /** Says whether it was first. A conflict is another process that got there before, and worded the input otherwise. */
  async #start({ onBehalfOf }: GuardedCall, key: string, input: unknown, callId?: string): Promise<boolean> {
    const { job, requester } = this.#options;
    const starting = this.#client.start(job as string, input, { key, requester, onBehalfOf, callId });
    return (await starting.catch(unless('key_conflict')))?.existing === false;
  }

  /** The gateway of 0.1.0 left no bookmarks. Its calls wait for people, so they can afford a query of the index. */
  async #latestListed(series: string): Promise<number | undefined> {
    const query = `WorkflowId STARTS_WITH ${literal(series)}`;
    for await (const { workflowId } of this.#client.temporal.workflow.list({ query, pageSize: 1 }))
      return Number(workflowId.slice(series.length));
  }

  /** Only the very last counts: another process may have known more, and found that an earlier one no longer stood. */
  async #latest(prefix: string, from = 1): Promise<{ latest: number; last?: RunRecord | 'pending' }> {
    let [latest, run] = [from, await this.#describe(prefix + from)];
    for (let next = await this.#describe(prefix + (from + 1)); next; next = await this.#describe(prefix + (latest + 1)))
      [latest, run] = [latest + 1, next];
    if (run?.status.name === 'RUNNING') return { latest, last: 'pending' };
    const record = run && (await this.get(prefix + latest));
    // One that was terminated in mid-action is closed, but not over.
    return { latest, last: record && !record.endedAt ? 'pending' : record };
  }

  /**
   * Whether a finished call's reply also answers an identical one. A rejection does, so that an agent cannot nag. An
   * approved call's does only until something else acts: after writing A and then B, "wrote A" is no longer true.
   */
  async #stands({ runId, status, endedAt = '', action }: RunRecord): Promise<boolean> {
    const { requester, perAgent, changes } = this.#options;
    if (Date.now() - Date.parse(endedAt) >= REPLAY_MS) return false;
    // These disturbed nobody, and the facts may have changed.
    if (!action) return status !== 'refused' && status !== 'failed';
    const startedMs = Date.parse(action.startedAt);
    if (changes.anySince(startedMs, runId)) return false;

    const related = perAgent
      ? `${ATTRIBUTES.people.name} = ${literal(readerToken(requester))}`
      : `${ATTRIBUTES.job.name} = ${literal(this.#job)}`;
    const query = `${related} AND (ExecutionStatus = 'Running' OR CloseTime >= ${literal(action.startedAt)})`;
    for await (const { workflowId } of this.#client.temporal.workflow.list({ query })) {
      const other = workflowId === runId ? undefined : await this.#client.get(workflowId).catch(unless('not_found'));
      if (other && lastActedMs(other) >= startedMs) return false;
    }
    return true;
  }
}
