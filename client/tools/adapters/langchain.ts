import { ToolMessage } from '@langchain/core/messages';
import { type StructuredToolInterface, type ToolRunnableConfig, tool } from '@langchain/core/tools';
import { interrupt } from '@langchain/langgraph';
import { type GuardHandle, guardedTools, type InputOf, type ToolOptions } from '../guarded-tools.js';

export type LangChainTool<Guard extends GuardHandle> = Guard extends unknown
  ? StructuredToolInterface<Record<string, unknown>, InputOf<Guard>> & { name: Guard['name'] }
  : never;

/**
 * Guards as tools of LangChain and LangGraph.js. A call that waits for people interrupts the graph, with its report as
 * the value. The conversation is the `thread_id`, and each tool message has the report as its artifact.
 */
export async function guardTools<Guard extends GuardHandle = GuardHandle>(
  options: ToolOptions<Guard, ToolRunnableConfig>,
): Promise<LangChainTool<Guard>[]> {
  return (await guardedTools(options)).map(({ name, description, inputSchema: schema, call }) => {
    async function run(input: unknown, context: ToolRunnableConfig): Promise<ToolMessage> {
      const { toolCall, configurable, signal } = context;
      const callId = toolCall?.id;
      const report = await call(input, { callId, context, thread: configurable?.thread_id?.toString(), signal });
      // Each value that the graph was resumed with returns from one interrupt, and proves nothing. The next one throws.
      while (report.status === 'pending') interrupt(report);
      const status = report.status === 'done' ? 'success' : 'error';
      return new ToolMessage({ name, tool_call_id: callId ?? '', status, content: report.message, artifact: report });
    }
    return tool(run, { name, description, schema }) as unknown as LangChainTool<Guard>;
  });
}
