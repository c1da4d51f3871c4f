import { existsSync, readFileSync } from 'node:fs';
import { msToNumber } from '@temporalio/common';
import { type Grant, issueToken, listTokens, revokeToken } from '../../../client/api/tokens.js';
import { readSettings } from '../../../client/inbox/settings.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { durationMs } from '../../../workflows/core/values/options.js';
import { badOption } from '../fault.js';
import type { CommonOptions } from '../options.js';
import { plain, plainJson, print, tell } from '../output/terminal.js';
import { commandLine } from '../output/wording.js';
import { withClient } from '../with-client.js';
import { secretFileOf } from './dev-token.js';
import { loadEnvFile } from './env-file.js';

interface TokenOptions extends CommonOptions {
  job?: string[];
  for?: string;
  expires: string;
  data: string;
  list?: boolean;
  revoke?: string;
}

const lineOf = ({ id, agent, onBehalfOf, jobs, expiresAt }: Grant): string =>
  plain(`${id}  ${agent}${onBehalfOf ? ` for ${onBehalfOf}` : ''}: ${jobs.join(', ')}, until ${expiresAt}`);

/** The one that `inbox` would use, or else the one that `dev` would. */
function inboxSecret(data: string): string {
  if (!process.env.COUNTERSIGN_INBOX_SECRET?.trim()) loadEnvFile();
  const { secret } = readSettings({ COUNTERSIGN_INBOX_SECRET: process.env.COUNTERSIGN_INBOX_SECRET });
  if (secret) return secret;
  if (existsSync(secretFileOf(data))) return readFileSync(secretFileOf(data), 'utf8');
  const advice = 'Set COUNTERSIGN_INBOX_SECRET as the inbox has it, or run this where "countersign dev" runs.';
  throw new CountersignError('not_set_up', `Tokens are signed with the inbox's secret. ${advice}`);
}

async function make(agent: string, options: TokenOptions): Promise<void> {
  const { job: jobs, for: onBehalfOf, expires, data, json } = options;
  if (!jobs) throw badOption('Name what the agent may start, with --job.');
  const lifeMs = durationMs('--expires', expires, msToNumber);
  await withClient(options, async ({ temporal }) => {
    // Only now, so that a `.env` does not choose the server.
    const made = await issueToken(temporal, inboxSecret(data), { agent, jobs, onBehalfOf, lifeMs });
    if (json) return print(plainJson(made));
    print(made.token);
    tell(lineOf(made), `It is not shown again. To revoke it: ${commandLine(['token', '--revoke', made.id], options)}`);
  });
}

export async function manageTokens(agent: string | undefined, options: TokenOptions): Promise<void> {
  const { list, revoke, json } = options;
  if ((agent !== undefined) === (list || revoke !== undefined))
    throw badOption("Give one of these: an agent's name, --list or --revoke.");
  if (agent !== undefined) return make(agent, options);
  await withClient(options, async ({ temporal }) => {
    if (revoke !== undefined) {
      const grant = await revokeToken(temporal, revoke);
      return print(json ? plainJson(grant) : `Revoked ${lineOf(grant)}`);
    }
    const grants = await listTokens(temporal);
    if (json) print(...grants.map((grant) => plainJson(grant)));
    else print(...(grants.length > 0 ? grants.map(lineOf) : ['No token stands.']));
  });
}
