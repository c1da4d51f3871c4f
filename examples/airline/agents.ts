/** Gives each conversation an agent, and whatever that needs to reach the guards. */

import { randomBytes } from 'node:crypto';
import type { Countersign } from 'countersign/client';
import { loadWay, type ScriptedAgent, type WayName } from './ways/way.js';

export interface Agents {
  of(conversation: string): Promise<ScriptedAgent>;
  stop(): Promise<void>;
}

export async function agentsVia(
  via: WayName,
  client: Countersign,
  guards: string[],
  directory: string,
): Promise<Agents> {
  const way = await loadWay(via);
  if (via !== 'http' && via !== 'mcp') {
    const agent = await way({ client, agent: 'support-agent', guards }, directory);
    return { of: async () => agent, stop: async () => {} };
  }
  // What `countersign inbox` and `countersign token` do, without a process for each token.
  const { issueToken } = await import('../../client/api/tokens.js');
  const { readSettings } = await import('../../client/inbox/settings.js');
  const { startInbox } = await import('../../client/inbox/start-inbox.js');
  const secret = randomBytes(32).toString('hex');
  const settings = readSettings({ COUNTERSIGN_INBOX_SECRET: secret }, { port: 0, as: ['supervisor'] });
  const { url, stop } = await startInbox({ client, settings, report: console.error });
  return {
    // MCP knows no conversations, so one agent's identical call on another line would get the first one's reply.
    async of(conversation) {
      const grant = { agent: `support-agent-${conversation}`, jobs: guards, lifeMs: 60 * 60_000 };
      return way({ url, token: (await issueToken(client.temporal, secret, grant)).token }, directory);
    },
    stop,
  };
}
