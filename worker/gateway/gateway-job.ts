import { ProtocolError } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { callApproved } from '../../activities/agents/mcp/call.js';
import type { McpConnection } from '../../activities/agents/mcp/connection.js';
import type { Notifier } from '../../activities/definitions/notifier.js';
import type { GatedInput } from '../../client/tools/gated-calls.js';
import { type Job, job, task } from '../../index.js';
import { canonical, shorten } from '../../workflows/core/values/json.js';
import { type GatewayIdentity, jobNameOf } from './job-name.js';
import type { KeptReplies, UpstreamReply } from './kept-replies.js';

export interface GatewayTerms extends GatewayIdentity {
  /** The default is a day. */
  deadlineMs?: number;
  notify?: Notifier[];
}

const Call = z.object({ tool: z.string(), arguments: z.record(z.string(), z.json()) });
const Input = Call.extend({ repeats: z.string().optional() });
const PREVIEW_LENGTH = 160;

function questionOf(server: string, { tool, arguments: values, repeats }: GatedInput): string {
  const question = `Call ${tool} on ${server} with ${shorten(JSON.stringify(values), PREVIEW_LENGTH)}?`;
  return repeats ? `Repeat: ${question} ${shorten(repeats, 500)}` : question;
}

/** The job whose draft is a tool call, and whose action makes it. */
export function gatewayJob(connection: McpConnection, replies: KeptReplies, terms: GatewayTerms): Job<GatedInput> {
  const { name, approvers, quorum, deadlineMs, notify } = terms;
  // With shorter attempts, silence would end a request before a distant deadline.
  const deadline = deadlineMs ?? '1 day';
  const draft = task({
    name: 'state_call',
    input: Input,
    output: Call,
    quick: true,
    agents: { gateway: (call) => call },
  });

  return job({
    name: jobNameOf(terms),
    input: Input,
    steps: { draft },
    review: {
      maxRounds: 1,
      checks: {
        call_differs: ({ input, draft }) =>
          canonical(draft) !== canonical({ tool: input.tool, arguments: input.arguments }),
      },
    },
    // No edits: the agent would take the result for that of the call which it made.
    confirm: {
      ask: ({ input }) => questionOf(name, input),
      approvers,
      quorum,
      deadline,
      timeout: deadline,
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
}
