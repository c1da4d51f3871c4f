/** The memory as plain data of bounded size, for continue-as-new and for a worker's first copy. */

import { sizeInBytes } from '../values/json.js';
import type { AgentMemory, Memory, Pairing, RecentError, TaskMemory, Usage } from './state.js';

/** Temporal refuses a payload of 2 MiB. The rest of that is for errors, senders and the envelope. */
const TASK_BYTES = 1_750_000;

/** Fields' names would be a quarter of the size, so these are stored by position. Their order is part of the format. */
const PAIRING = ['agent', 'skill', 'evidence', 'tallies', 'retries', 'health', 'usage'];
const USAGE = ['attempts', 'successes', 'totalMs', 'cost', 'tokens', 'recentMs', 'series'];

/** Any other fields by name, then the listed ones. */
type Row = [others: object, ...listed: unknown[]];
type SavedTask = Omit<TaskMemory, 'pairings'> & { pairings: Row[] };

interface Saved<Format, Agent> {
  format: Format;
  agents: Agent[];
  tasks: SavedTask[];
  errors: RecentError[];
}

export type SavedMemory = Saved<2, AgentMemory> | Saved<1, Row>;

/** Format 1, of version 0.1.0, stored agents by position too. What else it holds is no longer read. */
const FIRST_AGENT = ['name', 'skill', 'variance', 'health', 'hasFailed', 'underWay', 'idle', 'sinceSuccess'];

function toRow(record: object, fields: string[]): Row {
  const others = Object.entries(record).filter(([field]) => !fields.includes(field));
  return [Object.fromEntries(others), ...fields.map((field) => (record as Record<string, unknown>)[field])];
}

const fromRow = <Whole>([others, ...listed]: Row, fields: string[]): Whole =>
  ({ ...others, ...Object.fromEntries(fields.map((field, i) => [field, listed[i]])) }) as Whole;

/** A deep copy without the digits that would double its size. A cost is a running total, so it keeps them. */
function rounded<Value>(value: Value): Value {
  const text = JSON.stringify(value, (key, part: unknown) => {
    // Each worker counts those for itself.
    if (key === 'underWay') return 0;
    if (typeof part !== 'number' || Number.isInteger(part)) return part;
    return Number(part.toPrecision(key === 'cost' ? 12 : 5));
  });
  return JSON.parse(text);
}

function saveTask(task: TaskMemory): SavedTask {
  const { pairings, ...rest } = rounded(task);
  return { ...rest, pairings: pairings.map((one) => toRow({ ...one, usage: toRow(one.usage, USAGE) }, PAIRING)) };
}

function loadTask(task: SavedTask): TaskMemory {
  const pairings = task.pairings.map((row) => fromRow<Omit<Pairing, 'usage'> & { usage: Row }>(row, PAIRING));
  return { ...task, pairings: pairings.map((one) => ({ ...one, usage: fromRow<Usage>(one.usage, USAGE) })) };
}

const isSteered = (task: TaskMemory): number =>
  Number(task.pinned !== undefined || task.pairings.some(({ disabled }) => disabled));

/** Past the limit, the tasks that have been idle longest are forgotten, and those that an operator steers go last. */
export function save({ agents, tasks, errors }: Memory): SavedMemory {
  const byWorth = [...tasks.values()].sort((a, b) => isSteered(b) - isSteered(a) || b.lastUsedAt - a.lastUsedAt);
  const saved: Saved<2, AgentMemory> = { format: 2, agents: [], tasks: [], errors: [...errors] };
  const seen = new Set<string>();
  let bytes = 0;
  for (const task of byWorth) {
    const newcomers = task.pairings.flatMap(({ agent }) => (seen.has(agent) ? [] : (agents.get(agent) ?? [])));
    const [savedTask, savedAgents] = [saveTask(task), rounded(newcomers)];
    bytes += sizeInBytes([savedTask, savedAgents]);
    if (bytes > TASK_BYTES) break;
    saved.tasks.push(savedTask);
    saved.agents.push(...savedAgents);
    for (const { name } of newcomers) seen.add(name);
  }
  return saved;
}

/** Takes `saved` over: it changes along with the result. */
export function load(saved: SavedMemory): Memory {
  const { tasks, errors } = saved;
  const agents = saved.format === 1 ? saved.agents.map((row) => fromRow<AgentMemory>(row, FIRST_AGENT)) : saved.agents;
  return {
    errors,
    agents: new Map(agents.map((agent) => [agent.name, agent])),
    tasks: new Map(tasks.map((task) => [task.name, loadTask(task)])),
  };
}
