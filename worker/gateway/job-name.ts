import { scryptSync } from 'node:crypto';
import { homedir, hostname } from 'node:os';
import { resolve } from 'node:path';
import type { McpAddress } from '../../activities/agents/mcp/address.js';
import { canonical } from '../../workflows/core/values/json.js';
import type { PolicyFile } from './policy.js';

export interface GatewayIdentity {
  upstream: McpAddress;
  name: string;
  id?: string;
  approvers?: string[];
  quorum?: number;
  policy?: PolicyFile;
}

/**
 * Gateways with the same job name carry out each other's calls. So the name covers all that can make one server
 * differ from another, credentials and machine included, and who approves. The hash is a slow one because it is
 * public and covers passwords.
 */
export function jobNameOf({ upstream, name, id, approvers, quorum, policy }: GatewayIdentity): string {
  const place = 'url' in upstream ? [hostname()] : [hostname(), homedir(), resolve(upstream.cwd ?? '')];
  // By its path and not its text, so that editing a policy strands no call and resets no limit.
  const ruledBy = policy ? [id === undefined ? policy.path : 'policy'] : [];
  const identity = canonical([id ?? [upstream, place], approvers?.toSorted(), quorum ?? 1, ...ruledBy]);
  const hash = scryptSync(identity, 'countersign gateway', 8).toString('hex');
  const words =
    name
      .toLowerCase()
      .slice(0, 30)
      .match(/[a-z0-9]+/g) ?? [];
  return ['mcp', ...words, hash].join('_');
}
