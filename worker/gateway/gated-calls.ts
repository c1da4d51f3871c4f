import { createHash } from 'node:crypto';
import type { Countersign } from '../../client/types.js';
import { runIdOf } from '../../workflows/core/protocol/names.js';
import type { RunRecord } from '../../workflows/core/protocol/record.js';
import type { JobHandle } from '../../workflows/core/protocol/start.js';
import type { CountersignError, ErrorCode } from '../../workflows/core/values/error.js';
import { canonical, type Json } from '../../workflows/core/values/json.js';
import { describeEnding } from './endings.js';

/** How long an identical call gets the last one's result. */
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

  /** Joins the identical call that is pending or recent, or else starts a run, once `validate` has not thrown. */
  async enter(call: ToolCall, validate: () => Promise<void>): Promise<{ id: string; replay: boolean }> {
    const { job, requester, replayMs } = this.#options;
    const prefix = prefixOf(call);
    let repeats: string | undefined;
    for (let number = await this.#latestListed(prefix); ; number++) {
      const id = prefix + number;
      const record = await this.get(id);
      if (!record) {
        await validate();
        // A conflict is another gateway that got there first, and worded the repeat otherwise.
        await this.#client.start(job, { ...call, repeats }, { key: id, requester }).catch(unless('key_conflict'));
        return { id, replay: false };
      }
      if (!record.endedAt) return { id, replay: false };
      if (Date.now() - Date.parse(record.endedAt) < replayMs) return { id, replay: true };
      repeats = `An identical call ${describeEnding(record)}`;
    }
  }

  /** Only this upstream's calls can be read, whatever the id. */
  async get(id: string): Promise<RunRecord | undefined> {
    return CALL_ID.test(id) ? this.#client.get(this.#runId(id)).catch(unless('not_found')) : undefined;
  }

  watch(id: string, signal: AbortSignal): AsyncIterable<RunRecord> {
    return this.#client.watch(this.#runId(id), { signal });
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
