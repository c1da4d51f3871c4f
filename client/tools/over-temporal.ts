import { LRUCache } from 'lru-cache';
import { jobOfRun } from '../../workflows/core/protocol/names.js';
import type { Described, JobDescription, JobHandle } from '../../workflows/core/protocol/start.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { faultOfData, type Json } from '../../workflows/core/values/json.js';
import { personName, quoted, refuse } from '../../workflows/core/values/options.js';
import { startMemoOf } from '../runs/executions.js';
import { describeByName } from '../runs/prepare.js';
import { ClientContext } from '../temporal/context.js';
import { explained, unlessNotFound } from '../temporal/faults.js';
import type { Countersign } from '../types.js';
import { awaitReport, firstLookAfter } from './await-report.js';
import { asReplay, type CallReport, refusal } from './call-report.js';
import { GatedCalls, hashOf } from './gated-calls.js';
import { RecentChanges } from './recent-changes.js';
import type { GuardedCall, ToolTransport, Wait } from './transport.js';

export interface AgentAccess {
  /** The requester of its calls. */
  agent: string;
  /** With one, it can read and cancel only the runs that it started for this person. */
  onBehalfOf?: string;
  /** The guards that it may call. For one given by name, a worker describes it, and the run checks its arguments. */
  tools: readonly (string | (JobHandle & { describe(): JobDescription }))[];
}

interface Shared {
  context: ClientContext;
  descriptions: LRUCache<string, Described>;
  changesBy: LRUCache<string, RecentChanges>;
}

/** What is learnt lasts as long as the client, so that a transport can be made for each request. */
const sharedBy = new WeakMap<Countersign, Shared>();

function sharedOf(client: Countersign): Shared {
  const known = sharedBy.get(client);
  if (known) return known;
  const context = new ClientContext(client.temporal);
  const shared: Shared = {
    context,
    descriptions: new LRUCache({ max: 1000, ttl: 30_000, fetchMethod: (job) => describeByName(context, job) }),
    changesBy: new LRUCache({ max: 1000, memoMethod: () => new RecentChanges() }),
  };
  sharedBy.set(client, shared);
  return shared;
}

const rethrow = (error: unknown): never => {
  throw explained(error);
};

function checked({ onBehalfOf, ...call }: GuardedCall): GuardedCall {
  for (const field of ['callId', 'conversation'] as const) {
    if (call[field] !== undefined && typeof call[field] !== 'string') refuse(field, 'text', call[field]);
  }
  const person = onBehalfOf === undefined ? undefined : personName('onBehalfOf', onBehalfOf);
  // Some providers send an empty id, which tells no call from another. Some languages send '' for what they leave out.
  return {
    ...call,
    callId: call.callId || undefined,
    conversation: call.conversation || undefined,
    onBehalfOf: person,
  };
}

/** One agent's guards, through a client. */
export function overTemporal(client: Countersign, { agent, onBehalfOf, tools }: AgentAccess): ToolTransport {
  const requester = personName('agent', agent);
  const { context, descriptions, changesBy } = sharedOf(client);
  const changes = changesBy.memo(requester);
  const jobs = new Map(tools.map((tool) => [typeof tool === 'string' ? tool : tool.name, tool]));

  const report = (runId: string, wait: Wait = {}, firstLookMs?: number): Promise<CallReport> =>
    awaitReport(context, runId, { ...wait, firstLookMs }, (record) => changes.noteRun(record));

  async function assertOwn(runId: string): Promise<void> {
    const describing = jobs.has(jobOfRun(runId)) ? client.temporal.workflow.getHandle(runId).describe() : undefined;
    const run = await describing?.catch(unlessNotFound);
    const memo = run && startMemoOf(run);
    if (memo?.requester === requester && (onBehalfOf === undefined || memo.onBehalfOf === onBehalfOf)) return;
    throw new CountersignError('not_found', `This agent has no run ${quoted(runId)}.`);
  }

  /** Its run checks the arguments, as any run does. Asking a worker before that would take half as long again. */
  const guardNamed = (name: string): JobHandle<Json> => ({
    name,
    async prepare(input) {
      const { isGuard, queue } = await descriptions.forceFetch(name);
      if (!isGuard) refuse('A tool', 'a guard', name);
      const hash = hashOf(input);
      return { input, queue, key: hash, inputHash: hash, sentHash: hash };
    },
  });
  const describe = ({ queue, ...description }: Described): JobDescription => description;

  async function call(given: GuardedCall, wait?: Wait): Promise<CallReport> {
    const tool = jobs.get(given.tool);
    if (!tool) throw new CountersignError('not_found', `This agent has no tool ${quoted(given.tool)}.`);
    const fault = faultOfData(given.arguments);
    if (fault) return refusal([{ code: 'invalid_input', message: `The input ${fault}.` }]);
    const job = typeof tool === 'string' ? guardNamed(tool) : tool;
    const calls = new GatedCalls(client, { job, requester, perAgent: true, changes });
    try {
      const beganMs = performance.now();
      const { id, replay } = await calls.enter(checked(given), async () => given.arguments);
      const told = await report(calls.runIdOf(id), wait, firstLookAfter(performance.now() - beganMs));
      return replay ? asReplay(told) : told;
    } catch (error) {
      if (!(error instanceof CountersignError && error.code === 'invalid_input')) throw error;
      return refusal([{ code: error.code, message: error.message }]);
    }
  }

  return {
    list: () =>
      Promise.all(
        tools.map((tool) =>
          typeof tool === 'string' ? descriptions.forceFetch(tool).then(describe) : tool.describe(),
        ),
      ).catch(rethrow),
    call: (given, wait) => call(given, wait).catch(rethrow),
    read: (runId, wait) =>
      assertOwn(runId)
        .then(() => report(runId, wait))
        .catch(rethrow),
    cancel: (runId) =>
      assertOwn(runId)
        .then(() => client.cancel(runId, { by: requester }))
        .then(({ status }) => report(runId, { waitMs: status === 'cancelled' ? 5000 : 0 }))
        .catch(rethrow),
  };
}
