/**
 * The little that the adapters use of three large frameworks, so that building needs none of them. The published types
 * refer to the real ones, and `npm run test:frameworks` checks the adapters against those.
 */

declare module '@langchain/core/messages' {
  export class ToolMessage {
    constructor(fields: object);
  }
}

declare module '@langchain/core/tools' {
  export type StructuredToolInterface<Schema, Input> = { schema: Schema; invoke(input: Input): unknown };
  export type ToolRunnableConfig = {
    toolCall?: { id?: string };
    configurable?: { thread_id?: string };
    signal?: AbortSignal;
  };
  export function tool(run: unknown, fields: object): unknown;
}

declare module '@langchain/langgraph' {
  export function interrupt(value: unknown): unknown;
}

declare module '@openai/agents' {
  export type RunContext<Context> = { context: Context };
  export type FunctionTool<Context, Input, Result> = { invoke(context: Context, input: Input): Result };
  export function tool(options: object): unknown;
}

declare module '@mastra/core/tools' {
  export type Tool<Input, Output> = { execute(input: Input): Output };
  export type ToolExecutionContext = {
    abortSignal?: AbortSignal;
    agent?: { toolCallId: string; threadId?: string; suspend(payload: unknown): Promise<void> };
  };
  export function createTool(options: object): unknown;
}
