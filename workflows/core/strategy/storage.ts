/** The memory as plain data of bounded size, for continue-as-new and for a worker's first copy. */

import { sizeInBytes } from '../json.js';
import type { AgentMemory, Memory, TaskMemory } from './state.js';

/** Temporal refuses a payload of 2 MiB. The rest of that is for errors, senders and the envelope. */
const TASK_BYTES = 1_600_000;

export interface SavedMemory extends Omit<Memory, 'agents' | 'tasks'> {
  format: 1;
  agents: AgentMemory[];
  tasks: TaskMemory[];
}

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

const isSteered = (task: TaskMemory): number =>
  Number(task.pinned !== undefined || task.pairings.some(({ disabled }) => disabled));

/** Past the limit, the tasks that have been idle longest are forgotten, and those that an operator steers go last. */
export function save(memory: Memory): SavedMemory {
  const byWorth = [...memory.tasks.values()].sort((a, b) => isSteered(b) - isSteered(a) || b.lastUsedAt - a.lastUsedAt);
  const tasks: TaskMemory[] = [];
  const agents = new Map<string, AgentMemory>();
  let bytes = 0;
  for (const task of byWorth) {
    const newcomers = task.pairings.flatMap(({ agent }) => (agents.has(agent) ? [] : (memory.agents.get(agent) ?? [])));
    const copy = rounded({ task, newcomers });
    bytes += sizeInBytes(copy);
    if (bytes > TASK_BYTES) break;
    tasks.push(copy.task);
    for (const agent of copy.newcomers) agents.set(agent.name, agent);
  }
  const { drops, spread, untilRefit, errors } = memory;
  return { format: 1, ...rounded({ drops, spread, untilRefit, errors }), agents: [...agents.values()], tasks };
}

/** Takes `saved` over: it changes along with the result. */
export function load({ format: _format, agents, tasks, ...rest }: SavedMemory): Memory {
  return {
    ...rest,
    agents: new Map(agents.map((agent) => [agent.name, agent])),
    tasks: new Map(tasks.map((task) => [task.name, task])),
  };
}
