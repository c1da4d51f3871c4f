import { type CallToolResult, INVALID_PARAMS, METHOD_NOT_FOUND, ProtocolError } from '@modelcontextprotocol/client';
import type { ActionContext, AgentContext } from '../../definitions/agent.js';
import { TaskError } from '../../definitions/errors.js';
import type { AnyTaskAgent } from '../any-task-agent.js';
import type { McpAddress } from './address.js';
import { callApproved, callTool } from './call.js';
import { McpConnection, McpFault } from './connection.js';
import { quotedIn } from './quoted-numbers.js';
import { outputOf, recordOf, refuseLongNumbers, textOf } from './tool-result.js';

export type { McpAddress, McpCommand, McpUrl } from './address.js';

export interface McpToolOptions<Input, Needs> {
  /** The default is the task's input. */
  arguments?: (input: Input, context: Needs & AgentContext) => Record<string, unknown>;
  /**
   * The default is whichever fits the task's output first: the structured content, the text, or the text as JSON. It
   * fails where that would drop content, such as an image. `text` includes embedded text documents.
   */
  output?: (result: CallToolResult & { text: string }) => unknown;
}

export interface McpActionOptions<Draft> {
  /** The default is the approved draft. */
  arguments?: (context: ActionContext<Draft>) => Record<string, unknown>;
}

export interface McpServer {
  /** A tool as a task's agent or a source's `read`. Its output is checked against the task's schema when it runs. */
  tool<Input, Needs>(name: string, options?: McpToolOptions<Input, Needs>): AnyTaskAgent<Input, Needs>;
  /** A tool as a job's `action.run`. */
  action<Draft>(name: string, options?: McpActionOptions<Draft>): (context: ActionContext<Draft>) => Promise<unknown>;
  /** The worker calls this as it stops. */
  close(): Promise<void>;
}

/** An MCP server whose tools share one connection. Nothing starts until a tool is called. */
export function mcp(address: McpAddress): McpServer {
  const connection = new McpConnection(address);
  const close = (): Promise<void> => connection.close();
  const failure = (name: string, text: string): string => `The tool ${name} failed: ${connection.mask(text)}`;

  function explain(name: string, error: unknown): unknown {
    if (error instanceof McpFault)
      return new TaskError(error.message, { kind: error.lasting ? 'permanent' : 'transient' });
    if (!(error instanceof ProtocolError)) return error;
    const refused = error.code === INVALID_PARAMS || error.code === METHOD_NOT_FOUND;
    return new TaskError(failure(name, error.message), { kind: refused ? 'permanent' : 'transient' });
  }

  async function succeeded(name: string, call: Promise<CallToolResult>): Promise<CallToolResult> {
    const result = await call.catch((error: unknown) => {
      throw explain(name, error);
    });
    if (result.isError) throw new TaskError(failure(name, textOf(result)));
    return result;
  }

  return {
    tool<Input, Needs>(name: string, options: McpToolOptions<Input, Needs> = {}): AnyTaskAgent<Input, Needs> {
      const agent = async (input: Input, context: Needs & AgentContext): Promise<never> => {
        const values = options.arguments?.(input, context) ?? (input as Record<string, unknown>);
        const result = await succeeded(name, callTool(connection, { name, arguments: values }, context));
        if (!options.output) return outputOf(result, context.task.output) as never;
        const output = await options.output({ ...result, text: textOf(result) });
        await refuseLongNumbers(output, quotedIn(result), context.task.output);
        return output as never;
      };
      return Object.assign(agent, { close });
    },

    action<Draft>(
      name: string,
      options: McpActionOptions<Draft> = {},
    ): (context: ActionContext<Draft>) => Promise<unknown> {
      const action = async (context: ActionContext<Draft>): Promise<unknown> => {
        const values = options.arguments?.(context) ?? (context.draft as Record<string, unknown>);
        // A tool that reports an error may have done half of its work, so that is no refusal.
        const result = await succeeded(name, callApproved(connection, { name, arguments: values }, context));
        return recordOf(result);
      };
      return Object.assign(action, { close });
    },

    close,
  };
}
