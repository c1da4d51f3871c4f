import { createHash } from 'node:crypto';
import { ATTRIBUTES, runIdOf } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import type { CountersignError, ErrorCode } from '../../workflows/core/values/error.js';
import { canonical, type Json } from '../../workflows/core/values/json.js';
import { literal } from '../temporal/search.js';
import type { Countersign } from '../types.js';
import { describeEnding } from './describe-ending.js';
import { lastActedMs, type RecentChanges } from './recent-changes.js';

/** How long an identical call can get the last one's reply. */
export const REPLAY_MS = 10 * 60_000;

export interface ToolCall {
  tool: string;
  arguments: Record<string, Json>;
}

export interface GatedInput extends ToolCall {
  /** What became of the identical call before this one. */
  repeats?: string;
}

export interface GatedCallsOptions {
  job: JobHandle<GatedInput>;
  requester: string;
  replayMs: number;
  changes: RecentChanges;
}

const CALL_ID = /^[\w-]+\.[0-9a-f]{24}\.\d+$/;

/** Identical calls share this, and are numbered after it. */
function prefixOf(call: ToolCall): string {
  const hash = createHash('sha256')
    .update(canonical([call.tool, call.arguments]))
    .digest('hex');
  return `${call.tool.replace(/[^\w-]/g, '_').slice(0, 40)}.${hash.slice(0, 24)}.`;
}

const unless =
  (code: ErrorCode) =>
  (error: CountersignError): undefined => {
    if (error.code !== code) throw error;
  };

/**
 * The runs of one upstream's gated calls. A call's id is its run's key, and Temporal lets a key start once, so
 * gateways that race to start the same call need no lock, and one that restarts needs no memory.
 */
export class GatedCalls {
  readonly #client: Countersign;
  readonly #options: GatedCallsOptions;

  constructor(client: Countersign, options: GatedCallsOptions) {
    this.#client = client;
    this.#options = options;
  }

  /** Joins the identical call that is pending or still stands, or else starts a run, once `validate` has not thrown. */
  async enter(call: ToolCall, validate: () => Promise<void>): Promise<{ id: string; replay: boolean }> {
    const { job, requester } = this.#options;
    const prefix = prefixOf(call);
    let last: RunRecord | undefined;
    let number = await this.#latestListed(prefix);
    // Only the very last counts: another process may have known more, and found that an earlier one no longer stood.
    for (let record = await this.get(prefix + number); record; record = await this.get(prefix + ++number)) {
      if (!record.endedAt) return { id: prefix + number, replay: false };
      last = record;
    }
    if (last && (await this.#stands(last))) return { id: prefix + (number - 1), replay: true };

    await validate();
    const id = prefix + number;
    const repeats = last && `An identical call ${describeEnding(last)}`;
    // A conflict is another gateway that got there first, and worded the repeat otherwise.
    await this.#client.start(job, { ...call, repeats }, { key: id, requester }).catch(unless('key_conflict'));
    return { id, replay: false };
  }

  /** Only this upstream's calls can be read, whatever the id. */
  async get(id: string): Promise<RunRecord | undefined> {
    return CALL_ID.test(id) ? this.#client.get(this.#runId(id)).catch(unless('not_found')) : undefined;
  }

  async *watch(id: string, signal: AbortSignal): AsyncIterable<RunRecord> {
    for await (const record of this.#client.watch(this.#runId(id), { signal })) {
      this.#options.changes.noteRun(record);
      yield record;
    }
  }

  /**
   * Whether a finished call's reply also answers an identical one. A refusal does, so that an agent cannot nag. An
   * approved call's does only until something else acts: after writing A and then B, "wrote A" is no longer true.
   */
  async #stands({ runId, endedAt = '', action }: RunRecord): Promise<boolean> {
    const { job, replayMs, changes } = this.#options;
    if (Date.now() - Date.parse(endedAt) >= replayMs) return false;
    if (!action) return true;
    const startedMs = Date.parse(action.startedAt);
    if (changes.anySince(startedMs, runId)) return false;

    const openSince = `ExecutionStatus = 'Running' OR CloseTime >= ${literal(action.startedAt)}`;
    const query = `${ATTRIBUTES.job.name} = ${literal(job.name)} AND (${openSince})`;
    for await (const { workflowId } of this.#client.temporal.workflow.list({ query })) {
      const other = workflowId === runId ? undefined : await this.#client.get(workflowId).catch(unless('not_found'));
      if (other && lastActedMs(other) >= startedMs) return false;
    }
    return true;
  }

  #runId(id: string): string {
    return runIdOf(this.#options.job.name, id);
  }

  /**
   * Where to start counting. The list can be behind, so the caller reads on from here. Counting from 1 instead
   * would take ever longer, and would miss a pending call once retention had deleted the first.
   */
  async #latestListed(prefix: string): Promise<number> {
    const start = this.#runId(prefix);
    const query = `WorkflowId STARTS_WITH '${start}'`;
    for await (const { workflowId } of this.#client.temporal.workflow.list({ query, pageSize: 1 })) {
      return Number(workflowId.slice(start.length));
    }
    return 1;
  }
}
