import { Context } from '@temporalio/activity';
import { describeFields } from '../../workflows/core/approval/judge.js';
import type { TaskCall } from '../../workflows/core/protocol/activities.js';
import type { Attempt } from '../../workflows/core/protocol/record.js';
import type { Fact } from '../../workflows/core/review/facts.js';
import { applyChanges } from '../../workflows/core/values/changes.js';
import { canonical, type Json, sizeInBytes } from '../../workflows/core/values/json.js';
import type { Agent, AgentContext } from '../definitions/agent.js';
import { takeEdit } from '../definitions/draft-schema.js';
import { asTaskError, TaskError } from '../definitions/errors.js';
import { type Parsed, parse, parseData } from '../definitions/parse.js';
import { changed } from '../definitions/registry.js';
import type { Task } from '../definitions/task.js';
import { Heartbeats } from '../heartbeats.js';
import { messageOf } from '../secrets.js';
import { supervise } from '../supervise.js';
import { readEvidence } from './evidence.js';

function needsOf(task: Task, { needs }: TaskCall): Record<string, unknown> {
  const found = Object.entries(task.needs).flatMap(([key, { name, optionalOf }]) => {
    if (Object.hasOwn(needs, name)) return [[key, needs[name]] as const];
    return task.given || optionalOf
      ? []
      : changed(`"${task.name}" now needs the step "${name}", which the job did not have when this run began.`);
  });
  return { ...task.given, ...Object.fromEntries(found) };
}

/** The input or a schema is at fault, so no other agent would do better and the memory hears nothing. */
const notTheAgents = (message: string): TaskError => new TaskError(message, { kind: 'invalid_input' });

function accepted(parsed: Parsed, complaint: string): Json {
  if ('value' in parsed) return parsed.value;
  const fields = describeFields(parsed.fields);
  throw parsed.schemaAtFault
    ? notTheAgents(`Its output schema is at fault. ${fields}`)
    : new TaskError(`${complaint} ${fields}`, { kind: 'invalid_output' });
}

/** An output that people's edits have changed is no longer the agent's own, and so names no agent. */
async function checkedFact(task: Task, raw: unknown, input: unknown, { feedback, agent }: TaskCall): Promise<Fact> {
  const own = accepted(await parseData(task.output, raw), 'Its output is not valid.');
  const edited = applyChanges(own, feedback?.edits ?? []);
  if (edited === own || canonical(edited) === canonical(own)) return factFrom(task, own, input, agent);
  const taken = await takeEdit(task.output, own, edited);
  return factFrom(task, accepted(taken, "Its output does not fit a person's edit."), input);
}

export function factFrom(task: Task, value: Json, input: unknown, agent?: string): Fact {
  const { evidence, links } = readEvidence(task.evidence?.(value, input));
  const bytes = sizeInBytes(value) + (evidence.length > 0 ? sizeInBytes([evidence, links]) : 0);
  return { value, evidence, links, bytes, agent };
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
    // A schema can wait for something too, so it shares the attempt's time-out and heartbeats.
    const fact = await supervise(supervision, async (control) => {
      const input = await parse(task.input, call.input);
      if ('fields' in input) throw notTheAgents(describeFields(input.fields));
      return checkedFact(task, await agent(input.value, { ...context, ...control }), input.value, call);
    });
    return { attempt: { ...measured(), result: 'success' }, fact };
  } catch (error) {
    if (Heartbeats.current().cancelled) await Context.current().cancelled;
    return { attempt: { ...measured(), ...failureOf(error) } };
  }
}
