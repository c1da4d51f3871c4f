import { CALL_ID, type Script } from './way.js';

type Prompt = { role: string; content: unknown }[];

/** A model as the AI SDK and Mastra take one. */
export function scriptedModel({ tool, arguments: values }: Script) {
  async function doGenerate({ prompt }: { prompt: Prompt }) {
    const told = prompt.findLast(({ role }) => role === 'tool');
    const [result] = (told?.content ?? []) as { output: { value: unknown } }[];
    const value = result?.output.value;
    const content = result
      ? { type: 'text' as const, text: typeof value === 'string' ? value : JSON.stringify(value) }
      : { type: 'tool-call' as const, toolCallId: CALL_ID, toolName: tool, input: JSON.stringify(values) };
    const finishReason = { unified: result ? ('stop' as const) : ('tool-calls' as const), raw: undefined };
    const usage = {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    };
    return { content: [content], finishReason, usage, warnings: [] };
  }
  return {
    ...{ specificationVersion: 'v3' as const, provider: 'script', modelId: 'script', supportedUrls: {} },
    doGenerate,
    doStream: () => Promise.reject(new Error('The scripted model does not stream.')),
  };
}
