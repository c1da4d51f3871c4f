import { Context } from '@temporalio/activity';
import { describeFields } from '../../workflows/core/approval/judge.js';
import type { TaskCall } from '../../workflows/core/protocol/activities.js';
import type { Attempt } from '../../workflows/core/protocol/record.js';
import type { Fact } from '../../workflows/core/review/facts.js';
import { applyChanges } from '../../workflows/core/values/changes.js';
import { type Json, shorten, sizeInBytes } from '../../workflows/core/values/json.js';
import type { Agent, AgentContext } from '../definitions/agent.js';
import { asTaskError, TaskError } from '../definitions/errors.js';
import { parseData } from '../definitions/parse.js';
import { changed } from '../definitions/registry.js';
import type { Task } from '../definitions/task.js';
import { messageOf } from '../secrets.js';
import { supervise } from '../supervise.js';

const MOST_EVIDENCE = 100;

function needsOf(task: Task, { needs }: TaskCall): Record<string, unknown> {
  const found = Object.entries(task.needs).flatMap(([key, { name }]) => {
    if (Object.hasOwn(needs, name)) return [[key, needs[name]] as const];
    return task.given
      ? []
      : changed(`"${task.name}" now needs the step "${name}", which the job did not have when this run began.`);
  });
  return { ...task.given, ...Object.fromEntries(found) };
}

function checkedOutput(task: Task, raw: unknown, { feedback }: TaskCall): Json {
  const parsed = parseData(task.output, raw);
  if ('fields' in parsed)
    throw new TaskError(`Its output is not valid. ${describeFields(parsed.fields)}`, { kind: 'invalid_output' });
  if (!feedback?.edits?.length) return parsed.value;
  const edited = applyChanges(parsed.value, feedback.edits);
  const fit = parseData(task.output, edited);
  if ('value' in fit) return edited;
  throw new TaskError(`Its output does not fit a person's edit. ${describeFields(fit.fields)}`, {
    kind: 'invalid_output',
  });
}

export function factFrom(task: Task, value: Json, input: unknown, agent?: string): Fact {
  const labels = [task.evidence?.(value, input) ?? []].flat().slice(0, MOST_EVIDENCE);
  const evidence = labels.map((label) => shorten(String(label), 200));
  return { value, evidence, bytes: sizeInBytes(value) + (evidence.length > 0 ? sizeInBytes(evidence) : 0), agent };
}

function failureOf(error: unknown): Pick<Attempt, 'result' | 'error' | 'permanent' | 'retryAfterMs'> {
  const { kind = 'transient', retryAfterMs } = asTaskError(error) ?? {};
  const message = messageOf(error);
  if (kind === 'invalid_input' || kind === 'invalid_output') return { result: kind, error: message };
  if (kind === 'permanent') return { result: 'error', error: message, permanent: true };
  return { result: 'error', error: message, retryAfterMs: Number.isFinite(retryAfterMs) ? retryAfterMs : undefined };
}

/** One attempt by one agent, with its input and output checked. Only a cancellation or a changed job is thrown. */
export async function attempt(task: Task, agent: Agent, call: TaskCall): Promise<{ attempt: Attempt; fact?: Fact }> {
  const needs = needsOf(task, call);
  const input = parseData(task.input, call.input);
  if ('fields' in input)
    return { attempt: { agent: call.agent, result: 'invalid_input', error: describeFields(input.fields) } };

  const { name, description, output } = task;
  const { timeoutMs, feedback: { problems = [], notes = [], previousDraft } = {} } = call;
  const spent: Pick<Attempt, 'cost' | 'tokens'> = {};
  const spend: AgentContext['spend'] = (usage) => {
    for (const unit of ['cost', 'tokens'] as const) {
      const amount = usage[unit] ?? Number.NaN;
      if (amount >= 0 && amount < Infinity) spent[unit] = (spent[unit] ?? 0) + amount;
    }
  };
  const context = {
    ...needs,
    problems,
    notes,
    previousDraft,
    spend,
    task: { name, description, output, needs, timeoutMs },
  };
  const startedAt = performance.now();
  const measured = (): Omit<Attempt, 'result'> => ({
    agent: call.agent,
    durationMs: Math.round((performance.now() - startedAt) * 10) / 10,
    ...spent,
  });
  try {
    const supervision = { timeoutMs, cancellable: true };
    const raw = await supervise(supervision, (control) => agent(input.value, { ...context, ...control }));
    const fact = factFrom(task, checkedOutput(task, raw, call), input.value, call.agent);
    return { attempt: { ...measured(), result: 'success' }, fact };
  } catch (error) {
    if (Context.current().cancellationSignal.aborted) await Context.current().cancelled;
    return { attempt: { ...measured(), ...failureOf(error) } };
  }
}
