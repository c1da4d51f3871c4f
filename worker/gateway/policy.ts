/** `--policy FILE`: a team's own rule for which calls run at once, which never, and who approves the rest. */

import type { Limit, Policy } from '../../activities/definitions/job-options.js';
import type { Json } from '../../workflows/core/values/json.js';

/** A call through the gateway. Its arguments have passed the tool's own schema, where that could be compiled. */
export interface GatewayCall {
  tool: string;
  arguments: Record<string, Json>;
}

/** As a job's policy, where `{}` asks the gateway's own approvers. With `refuse`, the agent is told that reason. */
export type GatewayRuling = Policy | { refuse: string };

/** The default export of a policy file. It is called more than once for a call, and one that throws refuses it. */
export type GatewayPolicy = (call: GatewayCall) => GatewayRuling | Promise<GatewayRuling>;

/** What a policy file may export as `limits`. */
export type GatewayLimits = Record<string, Limit<GatewayCall>>;

export interface PolicyFile {
  path: string;
  policy: GatewayPolicy;
  limits?: GatewayLimits;
}
