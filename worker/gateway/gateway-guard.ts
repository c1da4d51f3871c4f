import { ProtocolError } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { callApproved } from '../../activities/agents/mcp/call.js';
import type { McpConnection } from '../../activities/agents/mcp/connection.js';
import { type Guard, guard } from '../../activities/definitions/guard.js';
import type { Limit, Policy } from '../../activities/definitions/job-options.js';
import type { Notifier } from '../../activities/definitions/notifier.js';
import { parseDuration } from '../../activities/definitions/read-options.js';
import { messageOf } from '../../activities/secrets.js';
import { readPolicy } from '../../workflows/core/approval/policy.js';
import { isObject, shorten } from '../../workflows/core/values/json.js';
import { ANYONE } from '../../workflows/core/values/people.js';
import { type GatewayIdentity, jobNameOf } from './job-name.js';
import type { KeptReplies, UpstreamReply } from './kept-replies.js';
import type { GatewayCall, GatewayLimits, GatewayPolicy } from './policy.js';

export interface GatewayTerms extends GatewayIdentity {
  /** The default is a day. */
  deadlineMs?: number;
  notify?: Notifier[];
}

export interface GatedInput extends GatewayCall {
  /** What became of the identical call before this one. */
  repeats?: string;
}

type Findings = { draft: GatedInput };

const Input = z.object({ tool: z.string(), arguments: z.record(z.string(), z.json()), repeats: z.string().optional() });
const PREVIEW_LENGTH = 160;

const callOf = ({ draft }: Findings): GatewayCall => ({ tool: draft.tool, arguments: draft.arguments });

function questionOf(server: string, { tool, arguments: values, repeats }: GatedInput): string {
  const question = `Call ${tool} on ${server} with ${shorten(JSON.stringify(values), PREVIEW_LENGTH)}?`;
  return repeats ? `Repeat: ${question} ${shorten(repeats, 500)}` : question;
}

/** A broken policy refuses too. As a case, the call would wait for people who could only reject it. */
async function refusalBy(
  policy: GatewayPolicy,
  call: GatewayCall,
  { spec }: Guard<GatedInput>,
): Promise<string | false> {
  try {
    const ruling: unknown = await policy(call);
    if (isObject(ruling) && 'refuse' in ruling) {
      return (typeof ruling.refuse === 'string' && ruling.refuse.trim()) || 'The policy refuses this call.';
    }
    readPolicy(ruling, spec, parseDuration);
    return false;
  } catch (error) {
    return `The policy failed. ${messageOf(error)}`;
  }
}

/** What is not as it should be is passed on, for `guard()` to name. */
function limitsOnDrafts(limits: GatewayLimits = {}): Record<string, Limit<Findings>> {
  const onDraft = (part: unknown): unknown =>
    typeof part === 'function' ? (findings: Findings) => part(callOf(findings)) : part;
  const mapped = (value: unknown, change: (part: unknown) => unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, change(part)])) : value;
  return mapped(limits, (limit) => mapped(limit, onDraft)) as Record<string, Limit<Findings>>;
}

/** The guard whose draft is a tool call, and whose action makes it. */
export function gatewayGuard(connection: McpConnection, replies: KeptReplies, terms: GatewayTerms): Guard<GatedInput> {
  const { name, approvers = [ANYONE], quorum, deadlineMs, notify } = terms;
  const { policy, limits } = terms.policy ?? {};
  // With shorter attempts, silence would end a request before a distant deadline.
  const deadline = deadlineMs ?? '1 day';

  const gated: Guard<GatedInput> = guard({
    name: jobNameOf(terms),
    input: Input,
    // Checks and policies are awaited, though a job's are typed as pure.
    checks: policy && { policy: (findings) => refusalBy(policy, callOf(findings), gated) as never },
    limits: limitsOnDrafts(limits),
    confirm: {
      ask: ({ draft }) => questionOf(name, draft),
      policy: policy && ((findings) => policy(callOf(findings)) as Policy),
      approvers,
      quorum,
      deadline,
      timeout: deadline,
      // No edits: the agent would take the upstream's result for that of the call which it made.
      maxRevisions: 0,
    },
    notify,
    action: {
      timeout: '1 hour',
      async run(context) {
        const call = { name: context.draft.tool, arguments: context.draft.arguments };
        // An error from the tool is its answer to a call that was made, and the agent must hear it.
        const reply: UpstreamReply = await callApproved(connection, call, context).then(
          (result) => ({ result }),
          (error: unknown) => {
            if (!(error instanceof ProtocolError)) throw error;
            return { error: { code: error.code, message: error.message, data: error.data } };
          },
        );
        return replies.toRecord(context.idempotencyKey, reply);
      },
    },
  });
  return gated;
}
