import { deserialize, serialize } from 'node:v8';
import { AIMessage, type BaseMessage, ToolMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { Command, MemorySaver } from '@langchain/langgraph';
import { guardTools } from 'countersign/langchain';
import type { CallReport } from 'countersign/tools';
import { createAgent } from 'langchain';
import { CALL_ID, type Script, type Turn, type Way } from './way.js';

function modelOf({ tool, arguments: args }: Script) {
  const reply = (messages: BaseMessage[]): AIMessage => {
    const told = messages.findLast((message) => ToolMessage.isInstance(message));
    return new AIMessage(told ? told.text : { content: '', tool_calls: [{ id: CALL_ID, name: tool, args }] });
  };
  return fakeModel().respond(reply).respond(reply);
}

export const way: Way = async (access) => {
  const tools = await guardTools(access);

  async function invoke(script: Script, saved?: string): Promise<Turn> {
    // A real agent keeps its checkpoints in a database.
    const checkpointer = Object.assign(new MemorySaver(), saved && deserialize(Buffer.from(saved, 'base64')));
    const agent = createAgent({ model: modelOf(script), tools, checkpointer });
    const input = saved ? new Command({ resume: true }) : { messages: 'Please see to my trip.' };
    const result = await agent.invoke(input, { configurable: { thread_id: script.conversation } });
    const pending = result.__interrupt__?.[0]?.value as CallReport | undefined;
    if (!pending) return { said: result.messages.at(-1)?.text ?? '' };
    return {
      runId: pending.runId ?? '',
      saved: serialize({ storage: checkpointer.storage, writes: checkpointer.writes }).toString('base64'),
    };
  }
  return { start: invoke, resume: invoke };
};
