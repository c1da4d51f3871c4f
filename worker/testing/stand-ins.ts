import type { JobAction } from '../../activities/definitions/actions.js';
import type { Action, Agent, AgentContext } from '../../activities/definitions/agent.js';
import type { Job } from '../../activities/definitions/job.js';
import type { Task } from '../../activities/definitions/task.js';
import { onlyKnown, refuse } from '../../workflows/core/values/options.js';

/** Any agent. It is declared as a method so that its parameters may be annotated with narrower types. */
export type StandIn = { agent(input: unknown, context: AgentContext): unknown }['agent'];

export interface StandIns<Draft> {
  /** By the name of a task or a source: one function for all of its agents, or one for each agent that is named. */
  agents?: Record<string, StandIn | Record<string, StandIn>>;
  /** The default does nothing and succeeds. `real` runs the job's own action and lookup. Several actions can each have their own, by name. */
  action?: 'real' | Action<Draft> | Record<string, Action<Draft> | { run?: Action<Draft>; undo?: Action<Draft> }>;
  /** The default tells nobody. `real` runs the job's own notifiers. */
  notify?: 'real';
}

/** An agent that gives these replies in turn, and then keeps to the last. An `Error` among them is thrown. */
export function script(...replies: [unknown, ...unknown[]]): StandIn {
  let calls = 0;
  return () => {
    const reply = replies[Math.min(calls++, replies.length - 1)];
    if (reply instanceof Error) throw reply;
    return reply;
  };
}

function withAgents(task: Task, standIn: StandIn | Record<string, StandIn>): Task {
  const names = Object.keys(task.agents);
  const given = typeof standIn === 'function' ? Object.fromEntries(names.map((name) => [name, standIn])) : standIn;
  onlyKnown(`agents.${task.name}`, given, names);
  for (const [name, agent] of Object.entries(given)) {
    if (typeof agent !== 'function') refuse(`agents.${task.name}.${name}`, 'a function', agent);
  }
  return { ...task, agents: { ...task.agents, ...(given as Record<string, Agent>) } };
}

function withAction(real: JobAction, given: Exclude<StandIns<never>['action'], 'real'>): JobAction {
  const own: Action<never> | { run?: Action<never>; undo?: Action<never> } =
    (typeof given === 'function' ? given : given?.[real.name ?? '']) ?? {};
  if (typeof own !== 'function') onlyKnown(`action.${real.name}`, own, real.undo ? ['run', 'undo'] : ['run']);
  const { run = () => {}, undo = () => {} } = typeof own === 'function' ? { run: own, undo: undefined } : own;
  if (typeof run !== 'function' || typeof undo !== 'function') refuse(`action.${real.name}`, 'functions', own);
  const standIn = (action: JobAction, work: Action<never>): JobAction => ({
    ...action,
    run: work as Action,
    lookup: undefined,
  });
  return { ...standIn(real, run), undo: real.undo && standIn(real.undo, undo) };
}

/** A copy of the job. Its steps, checks, limits and policy stay the real ones. */
export function withStandIns(job: Job, { agents = {}, action = () => {}, notify }: StandIns<never>): Job {
  onlyKnown('agents', agents, [...job.tasks.keys()]);
  const actionNames = job.actions.flatMap(({ name }) => name ?? []);
  if (typeof action === 'object' && actionNames.length > 0) onlyKnown('action', action, actionNames);
  else if (action !== 'real' && typeof action !== 'function') refuse('action', `"real" or a function`, action);
  if (notify !== 'real' && notify !== undefined) refuse('notify', `"real", or left out`, notify);
  const tasks = new Map(job.tasks);
  for (const [name, standIn] of Object.entries(agents)) tasks.set(name, withAgents(tasks.get(name) as Task, standIn));
  return {
    ...job,
    // It has its worker to itself.
    queue: undefined,
    tasks,
    actions: action === 'real' ? job.actions : job.actions.map((real) => withAction(real, action)),
    notifiers: notify ? job.notifiers : new Map([...job.notifiers.keys()].map((channel) => [channel, () => {}])),
  };
}
