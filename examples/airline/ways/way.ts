/** An agent whose scripted model makes one tool call, and then repeats to its user what the tool told it. */

import type { Countersign } from 'countersign/client';

export type Access = { client: Countersign; agent: string; guards: string[] } | { url: string; token: string };

export interface Script {
  conversation: string;
  tool: string;
  arguments: Record<string, unknown>;
}

/** A paused agent waits for a run. `saved` is all that another process needs, beside the directory, to resume the agent. */
export type Turn = { said: string } | { saved: string; runId: string };

export interface ScriptedAgent {
  start(script: Script): Promise<Turn>;
  /** Gives the framework's own approval, which is how each of them is told to go on. */
  resume(script: Script, saved: string): Promise<Turn>;
  close?(): Promise<void>;
}

export type Way = (access: Access, directory: string) => Promise<ScriptedAgent>;

/** As some providers do, the model gives every call this id. */
export const CALL_ID = 'call_0';

export const WAYS = ['ai', 'langgraph', 'openai', 'mastra', 'http', 'mcp'] as const;
export type WayName = (typeof WAYS)[number];

export const needsFrameworks = (name: WayName): boolean => ['langgraph', 'openai', 'mastra'].includes(name);
export const loadWay = async (name: WayName): Promise<Way> => (await import(`../ways/${name}.ts`)).way;
