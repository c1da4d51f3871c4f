import { createTool, type Tool, type ToolExecutionContext } from '@mastra/core/tools';
import type { CallReport } from '../call-report.js';
import { type GuardHandle, guardedTools, type InputOf, type ToolOptions } from '../guarded-tools.js';

export type MastraTools<Guard extends GuardHandle> = { [One in Guard as One['name']]: Tool<InputOf<One>, CallReport> };

/**
 * Guards as tools of a Mastra agent. A call that waits for people suspends the agent, with its report as the payload.
 * The conversation is the memory's thread. What it is resumed with is ignored.
 */
export async function guardTools<Guard extends GuardHandle = GuardHandle>(
  options: ToolOptions<Guard, ToolExecutionContext>,
): Promise<MastraTools<Guard>> {
  const tools = (await guardedTools(options)).map(({ name, description, inputSchema, call }) => {
    // Mastra skips validation when it resumes, so what validating changed would make the call another one.
    const unchanged = {
      '~standard': {
        version: 1,
        vendor: 'countersign',
        validate: (value: unknown) => ({ value }),
        jsonSchema: { input: () => structuredClone(inputSchema), output: () => structuredClone(inputSchema) },
      },
    } as const;
    async function execute(input: unknown, context: ToolExecutionContext): Promise<unknown> {
      const { agent, abortSignal: signal } = context;
      const report = await call(input, { callId: agent?.toolCallId, context, thread: agent?.threadId, signal });
      return report.status === 'pending' && agent ? agent.suspend(report) : report;
    }
    return [name, createTool({ id: name, description, inputSchema: unchanged, execute })];
  });
  return Object.fromEntries(tools);
}
