import { Agent, RunState, run, setTracingDisabled } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { guardTools } from 'countersign/openai-agents';
import type { CallReport } from 'countersign/tools';
import { CALL_ID, type Script, type Turn, type Way } from './way.js';

setTracingDisabled(true);

function modelOf({ tool, arguments: values }: Script): ScriptedModel {
  const reply = modelResponder(({ request: { input } }) => {
    const told = typeof input === 'string' ? undefined : input.findLast((item) => item.type === 'function_call_result');
    if (!told) return [functionCall(tool, values, { callId: CALL_ID })];
    return [assistantMessage(typeof told.output === 'string' ? told.output : (told.output as { text: string }).text)];
  });
  return new ScriptedModel([reply, reply]);
}

export const way: Way = async (access) => {
  async function take(script: Script, saved?: string): Promise<Turn> {
    const { conversation } = script;
    const model = modelOf(script);
    let runId = '';
    const onPending = (report: CallReport) => {
      runId = report.runId ?? '';
    };
    const agent = new Agent({
      name: 'support',
      model,
      tools: await guardTools({ ...access, conversation, onPending }),
    });
    const state = saved ? await RunState.fromString(agent, saved) : undefined;
    for (const interruption of state?.getInterruptions() ?? []) state?.approve(interruption);
    const result = await run(agent, state ?? 'Please see to my trip.');
    return result.interruptions.length > 0
      ? { runId, saved: result.state.toString() }
      : { said: result.finalOutput ?? '' };
  }
  return { start: take, resume: take };
};
