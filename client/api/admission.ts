/** Turns a token into the transport of its agent, which is all that the HTTP API and MCP can reach. */

import { LRUCache } from 'lru-cache';
import type { CountersignError } from '../../workflows/core/values/error.js';
import { personName } from '../../workflows/core/values/options.js';
import { createAllowance } from '../inbox/pacing.js';
import { Refused } from '../inbox/refused.js';
import { type CallReport, refusal } from '../tools/call-report.js';
import { overTemporal } from '../tools/over-temporal.js';
import type { GuardedCall, JobDescription, ToolTransport, Wait } from '../tools/transport.js';
import type { Countersign } from '../types.js';
import { type Grant, readToken, requireStanding } from './tokens.js';

export const REQUESTS_PER_TEN_SECONDS = 500;
const MOST_UNDER_WAY = 200;

export interface AgentTransport extends ToolTransport {
  /** Nothing for a job that the token does not name. Once a job is known, this waits for no worker. */
  describe(job: string): Promise<JobDescription | undefined>;
}

/** Takes the Authorization header. */
export type Admit = (authorization: string | undefined) => Promise<AgentTransport>;

function personOf(grant: Grant, named: string | undefined): string | undefined {
  const person = named === undefined ? grant.onBehalfOf : personName('onBehalfOf', named);
  if (grant.onBehalfOf === undefined || person === grant.onBehalfOf) return person;
  throw new Refused('forbidden', `This token acts only for ${grant.onBehalfOf}.`);
}

/** @param stopping Ends every wait, with the report so far. */
export function createAdmission(client: Countersign, secret: string, stopping: AbortSignal): Admit {
  const spend = createAllowance(REQUESTS_PER_TEN_SECONDS, 10_000, 'Too many requests. Wait ten seconds.');
  const underWay = new Map<string, Set<AbortController>>();
  stopping.addEventListener('abort', () => {
    for (const waits of underWay.values()) for (const wait of waits) wait.abort();
  });
  // What a worker last said of a job serves while none replies, as during a deploy.
  const descriptions = new LRUCache<string, JobDescription>({
    max: 1000,
    ttl: 1000,
    async fetchMethod(job, last) {
      try {
        return (await overTemporal(client, { agent: 'inbox', tools: [job] }).list())[0];
      } catch (error) {
        // The cache's own `allowStaleOnFetchRejection` would swallow the cause where there is nothing to serve.
        if (last) return last;
        throw error;
      }
    },
  });

  function transportOf(grant: Grant): AgentTransport {
    const { id, agent, jobs } = grant;
    const core = overTemporal(client, { agent, onBehalfOf: grant.onBehalfOf, tools: jobs });
    const describe: AgentTransport['describe'] = async (job) =>
      jobs.includes(job) ? descriptions.forceFetch(job, { allowStale: true }) : undefined;

    /** Counts the work against the token's share, and ends its wait when the inbox stops. */
    async function whileUnderWay(
      wait: Wait | undefined,
      work: (wait: Wait) => Promise<CallReport>,
    ): Promise<CallReport> {
      const waits = underWay.get(id) ?? new Set();
      if (waits.size >= MOST_UNDER_WAY)
        throw new Refused('rate_limited', `A token may have ${MOST_UNDER_WAY} requests under way at once.`);
      const own = new AbortController();
      underWay.set(id, waits.add(own));
      if (stopping.aborted) own.abort();
      try {
        return await work({
          ...wait,
          signal: AbortSignal.any(wait?.signal ? [own.signal, wait.signal] : [own.signal]),
        });
      } finally {
        waits.delete(own);
        if (waits.size === 0) underWay.delete(id);
      }
    }

    /** A job that is no guard keeps its business key, whichever way its run is started. */
    async function startJob({ tool, arguments: input, onBehalfOf }: GuardedCall, wait: Wait): Promise<CallReport> {
      try {
        return await core.read((await client.start(tool, input, { requester: agent, onBehalfOf })).runId, wait);
      } catch (error) {
        const { code, message } = error as CountersignError;
        if (code === 'invalid_input') return refusal([{ code, message }]);
        throw code === 'not_found' ? new Refused('key_conflict', "Someone else's run has this input's key.") : error;
      }
    }

    async function propose(given: GuardedCall, wait: Wait): Promise<CallReport> {
      const call = { ...given, onBehalfOf: personOf(grant, given.onBehalfOf) };
      return (await describe(call.tool))?.isGuard === false ? startJob(call, wait) : core.call(call, wait);
    }

    return {
      describe,
      list: () => Promise.all(jobs.map((job) => descriptions.forceFetch(job))),
      call: (given, wait) => whileUnderWay(wait, (own) => propose(given, own)),
      read: (runId, wait) => whileUnderWay(wait, (own) => core.read(runId, own)),
      cancel: (runId) => whileUnderWay({}, () => core.cancel(runId)),
    };
  }

  return async (authorization = '') => {
    const [, token] = /^Bearer +(\S+)$/i.exec(authorization.trim()) ?? [];
    if (!token) throw new Refused('unauthorized', 'Send an agent\'s token, as "Authorization: Bearer TOKEN".');
    const grant = await readToken(secret, token);
    spend(grant.id);
    await requireStanding(client.temporal, grant);
    return transportOf(grant);
  };
}
