import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';

const DAY_MS = 86_400_000;
const LIFE_MS = 30 * DAY_MS;

export const secretFileOf = (data: string): string => join(data, 'temporal', 'inbox-secret');

/** A token for all of the jobs. It is kept, so that the restart after each change to a job prints the same one. */
export async function devToken(temporal: Client, secret: string, data: string, all: string[]): Promise<string> {
  const { issueToken, MOST_JOBS, readToken, requireStanding } = await import('../../../client/api/tokens.js');
  const [file, jobs] = [join(data, 'temporal', 'agent-token'), all.slice(0, MOST_JOBS)];
  try {
    const kept = await readFile(file, 'utf8');
    const grant = await readToken(secret, kept);
    await requireStanding(temporal, grant);
    if (jobs.every((job) => grant.jobs.includes(job)) && Date.parse(grant.expiresAt) > Date.now() + DAY_MS) return kept;
  } catch {
    // There is none yet, or it no longer stands.
  }
  const { token } = await issueToken(temporal, secret, { agent: 'dev-agent', jobs, lifeMs: LIFE_MS });
  await writeFile(file, token, { mode: 0o600 });
  return token;
}
