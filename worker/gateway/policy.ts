/** `--policy FILE`: a team's own rule for which calls run at once, which never, and who approves the rest. */

import { resolve } from 'node:path';
import type { Limit, Policy } from '../../activities/definitions/job-options.js';
import { importProjectFile } from '../../client/import-project-file.js';
import { CountersignError } from '../../workflows/core/values/error.js';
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

export async function loadPolicy(file: string): Promise<PolicyFile> {
  const path = resolve(file);
  type Exports = { default?: unknown; limits?: GatewayLimits };
  const exported = await importProjectFile<Exports>(path).catch((cause: Error) => {
    throw new CountersignError('invalid_option', `Cannot load ${file}: ${cause.message.split('\n')[0]}`, { cause });
  });
  if (typeof exported.default !== 'function') {
    throw new CountersignError('invalid_option', `The default export of ${file} must be a function of the call.`);
  }
  // Under another name, limits would silently not hold.
  const misspelt = Object.keys(exported).find((name) => name !== 'limits' && /^limits?$/i.test(name));
  if (misspelt) throw new CountersignError('invalid_option', `${file} exports "${misspelt}". Name it "limits".`);
  return { path, policy: exported.default as GatewayPolicy, limits: exported.limits };
}
