import { type FunctionTool, type RunContext, tool } from '@openai/agents';
import { type GuardHandle, guardedTools, type ToolOptions, type WithConversation } from '../guarded-tools.js';

export type OpenAiTool<Guard extends GuardHandle, Context> = FunctionTool<Context, never, string> & {
  name: Guard['name'];
};

/**
 * Guards as tools of the OpenAI Agents SDK. A call that waits for people ends the run with an interruption. Approving
 * that only makes the tool look at the run again.
 */
export async function guardTools<Guard extends GuardHandle = GuardHandle, Context = unknown>(
  options: ToolOptions<Guard, RunContext<Context>> & WithConversation<RunContext<Context>>,
): Promise<OpenAiTool<Guard, Context>[]> {
  return (await guardedTools(options)).map(({ name, description, inputSchema, call, mustPause }) => {
    const guarded = tool({
      name,
      description,
      parameters: inputSchema as never,
      // Strict mode would have the model send null for what is optional. The guard checks the arguments.
      strict: false,
      needsApproval: (context: unknown, input: unknown, callId?: string) =>
        mustPause(input, { callId, context: context as RunContext<Context> }),
      async execute(
        input: unknown,
        context: unknown,
        details?: { toolCall?: { callId: string }; signal?: AbortSignal },
      ) {
        const invocation = {
          callId: details?.toolCall?.callId,
          context: context as RunContext<Context>,
          signal: details?.signal,
        };
        return (await call(input, invocation)).message;
      },
      // The default tells the model to try again, which would be a new call.
      errorFunction: (_context: unknown, error: unknown) =>
        `The call could not be followed, and is not known to be done. ${error}`,
    });
    return guarded as unknown as OpenAiTool<Guard, Context>;
  });
}
