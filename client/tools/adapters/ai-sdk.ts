import { jsonSchema, type ModelMessage, type Tool } from 'ai';
import type { CallReport } from '../call-report.js';
import {
  type GuardHandle,
  guardedTools,
  type InputOf,
  type ToolOptions,
  type WithConversation,
} from '../guarded-tools.js';

/** What the AI SDK passes to a tool, in both versions. */
export interface AiCallContext {
  toolCallId: string;
  messages: ModelMessage[];
}

export type AiTools<Guard extends GuardHandle> = { [One in Guard as One['name']]: Tool<InputOf<One>, CallReport> };

function isResumed({ toolCallId, messages }: AiCallContext): boolean {
  const last = messages.at(-1);
  if (last?.role !== 'tool') return false;
  const answered = last.content.flatMap((part) => (part.type === 'tool-approval-response' ? part.approvalId : []));
  return messages.some(
    ({ role, content }) =>
      role === 'assistant' &&
      typeof content !== 'string' &&
      content.some(
        (part) =>
          part.type === 'tool-approval-request' && part.toolCallId === toolCallId && answered.includes(part.approvalId),
      ),
  );
}

/**
 * Guards as tools of the AI SDK, 6 or 7. A call that waits for people ends the generation with a
 * `tool-approval-request`. Approving that only makes the tool look at the run again.
 */
export async function guardTools<Guard extends GuardHandle = GuardHandle>(
  options: ToolOptions<Guard, AiCallContext> & WithConversation<AiCallContext>,
): Promise<AiTools<Guard>> {
  const tools = (await guardedTools(options)).map(({ name, description, inputSchema, call, mustPause }) => {
    const tool: Tool<unknown, CallReport> = {
      description,
      inputSchema: jsonSchema(inputSchema),
      // Version 6 denies a resumed call that no longer needs approval, although it may have acted.
      needsApproval: (input, context) =>
        isResumed(context) || mustPause(input, { callId: context.toolCallId, context }),
      execute: (input, context) => call(input, { callId: context.toolCallId, context, signal: context.abortSignal }),
      toModelOutput: ({ output }) => ({
        type: output.status === 'done' ? 'text' : 'error-text',
        value: output.message,
      }),
    };
    return [name, tool];
  });
  return Object.fromEntries(tools);
}
