/**
 * Agents' tokens. The signature says what a token allows. It stands only while a workflow of its own is open, so
 * every inbox sees a revocation at once, and neither retention nor a lost database can bring a token back.
 */

import { hkdfSync, randomBytes } from 'node:crypto';
import type { Client } from '@temporalio/client';
import { decodeJwt, errors, jwtVerify, SignJWT } from 'jose';
import { MEMO, WORKFLOWS } from '../../workflows/core/protocol/names.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { personName, refuse, wholeNumber } from '../../workflows/core/values/options.js';
import { Refused } from '../inbox/refused.js';
import { explained, unlessNotFound } from '../temporal/faults.js';

/** What a token allows. */
export interface Grant {
  id: string;
  agent: string;
  jobs: string[];
  /** The one person whom it acts for. Without one, each call may name its own. */
  onBehalfOf?: string;
  expiresAt: string;
}

export interface TokenOptions extends Pick<Grant, 'agent' | 'jobs' | 'onBehalfOf'> {
  lifeMs: number;
}

/** With the longest names, the token still fits in a header that proxies take. */
export const MOST_JOBS = 60;
const MARGIN_MS = 60_000;
const AUDIENCE = 'countersign agent';
const ID = /^[0-9a-f]{16}$/;

/** Sign-ins are sealed with another key from the same secret, so neither can pass as the other. */
const keyOf = (secret: string): Uint8Array => new Uint8Array(hkdfSync('sha256', secret, '', AUDIENCE, 32));

const workflowIdOf = (id: string): string => `token:${id}`;

const rethrow = (error: unknown): never => {
  throw explained(error);
};

function jobNames(given: string[]): string[] {
  const jobs = [...new Set(given.map((job) => job.trim()))];
  wholeNumber("The number of a token's jobs", jobs.length, MOST_JOBS);
  return jobs.map((job) => (/^[A-Za-z][\w.-]{0,63}$/.test(job) ? job : refuse('Each job', "a job's name", job)));
}

export async function issueToken(
  temporal: Client,
  secret: string,
  { agent, jobs, onBehalfOf, lifeMs }: TokenOptions,
): Promise<Grant & { token: string }> {
  const expiry = new Date(Math.ceil((Date.now() + lifeMs) / 1000) * 1000);
  const grant: Grant = {
    id: randomBytes(8).toString('hex'),
    agent: personName('The agent', agent),
    jobs: jobNames(jobs),
    onBehalfOf: onBehalfOf === undefined ? undefined : personName('The person', onBehalfOf),
    expiresAt: expiry.toISOString(),
  };
  await temporal.workflow
    .start(WORKFLOWS.token, {
      workflowId: workflowIdOf(grant.id),
      taskQueue: WORKFLOWS.token,
      memo: { [MEMO.token]: grant },
      // It times out just after the token has expired, and never has a task.
      startDelay: lifeMs + 2 * MARGIN_MS,
      workflowExecutionTimeout: lifeMs + MARGIN_MS,
      staticSummary: "An agent's token. Terminating this revokes it",
    })
    .catch(rethrow);
  const token = await new SignJWT({ jobs: grant.jobs, onBehalfOf: grant.onBehalfOf })
    .setProtectedHeader({ alg: 'HS256' })
    .setAudience(AUDIENCE)
    .setJti(grant.id)
    .setSubject(grant.agent)
    .setExpirationTime(expiry)
    .sign(keyOf(secret));
  return { ...grant, token };
}

/** Asks nothing of Temporal, so a stranger's calls cost it nothing. `requireStanding` comes next. */
export async function readToken(secret: string, token: string): Promise<Grant> {
  const { payload } = await jwtVerify<Pick<Grant, 'jobs' | 'onBehalfOf'>>(token, keyOf(secret), {
    audience: AUDIENCE,
    algorithms: ['HS256'],
  }).catch((error: unknown) => {
    const why = error instanceof errors.JWTExpired ? 'has expired' : "was not made with this inbox's secret";
    throw new Refused('unauthorized', `The token ${why}. Make one with "countersign token".`);
  });
  const { jti: id = '', sub: agent = '', exp = 0, jobs, onBehalfOf } = payload;
  return { id, agent, jobs, onBehalfOf, expiresAt: new Date(exp * 1000).toISOString() };
}

export async function requireStanding(temporal: Client, { id }: Grant): Promise<void> {
  const run = await temporal.workflow.getHandle(workflowIdOf(id)).describe().catch(unlessNotFound).catch(rethrow);
  if (run?.status.name === 'RUNNING') return;
  throw new Refused('unauthorized', 'The token was revoked, or was made for another Temporal namespace.');
}

/** Those that stand, newest first. It can be a few seconds behind. */
export async function listTokens(temporal: Client): Promise<Grant[]> {
  const query = `WorkflowType = '${WORKFLOWS.token}' AND ExecutionStatus = 'Running'`;
  const grants: Grant[] = [];
  for await (const { memo } of temporal.workflow.list({ query })) grants.push(memo?.[MEMO.token] as Grant);
  return grants.filter(({ expiresAt }) => Date.parse(expiresAt) > Date.now());
}

function idOf(idOrToken: string): string {
  if (ID.test(idOrToken.toLowerCase())) return idOrToken.toLowerCase();
  try {
    return String(decodeJwt(idOrToken).jti);
  } catch {
    // What was given may be most of a token, so it is not repeated.
    throw new CountersignError('invalid_option', 'That is neither a token nor the id of one.');
  }
}

/** It is safe to repeat. */
export async function revokeToken(temporal: Client, idOrToken: string): Promise<Grant> {
  const id = idOf(idOrToken.trim());
  const handle = temporal.workflow.getHandle(workflowIdOf(id));
  const run = await handle.describe().catch(unlessNotFound).catch(rethrow);
  if (!run) throw new CountersignError('not_found', `This namespace has no token ${id}.`);
  await handle.terminate('Revoked').catch(unlessNotFound).catch(rethrow);
  return run.memo?.[MEMO.token] as Grant;
}
