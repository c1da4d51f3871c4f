import type { AgentContext } from '../definitions/agent.js';

/**
 * An agent that fits any task, since its output is checked when it runs. It is a bare function type: only then does
 * TypeScript work out the task first, and give its types to callbacks such as `prompt` and `arguments`.
 */
export type AnyTaskAgent<Input, Needs> = (input: Input, context: Needs & AgentContext) => Promise<never>;
