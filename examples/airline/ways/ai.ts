import { generateText, type ModelMessage, stepCountIs } from 'ai';
import { guardTools } from 'countersign/ai-sdk';
import type { CallReport } from 'countersign/tools';
import { scriptedModel } from './scripted-model.js';
import type { Script, Turn, Way } from './way.js';

export const way: Way = async (access) => {
  async function generate(script: Script, messages: ModelMessage[]): Promise<Turn> {
    const { conversation } = script;
    const model = scriptedModel(script);
    let runId = '';
    const onPending = (report: CallReport) => {
      runId = report.runId ?? '';
    };
    const tools = await guardTools({ ...access, conversation, onPending });
    const { content, response, text } = await generateText({ model, tools, messages, stopWhen: stepCountIs(5) });
    const goOn = content
      .filter((part) => part.type === 'tool-approval-request')
      .map(({ approvalId }) => ({ type: 'tool-approval-response', approvalId, approved: true }));
    if (goOn.length === 0) return { said: text };
    return { runId, saved: JSON.stringify([...messages, ...response.messages, { role: 'tool', content: goOn }]) };
  }
  return {
    start: (script) => generate(script, [{ role: 'user', content: 'Please see to my trip.' }]),
    resume: (script, saved) => generate(script, JSON.parse(saved)),
  };
};
