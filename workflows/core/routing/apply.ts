/** The one way in which the memory changes, in the memory workflow and in each worker's copy alike. */

import { learn } from './learn.js';
import type { Entry } from './messages.js';
import { fitTask } from './skill.js';
import { declareAgents, findPairing, type Memory, newPairing, type TaskMemory, taskOf } from './state.js';
import type { Steering } from './types.js';

function steerTask(memory: Memory, task: TaskMemory, { agent, change }: Steering): void {
  const pairing = findPairing(task, agent);
  if (!pairing) return;
  if (change === 'pin') task.pinned = agent;
  if (change === 'unpin' && task.pinned === agent) task.pinned = undefined;
  if (change === 'disable') pairing.disabled = true;
  if (change === 'enable') pairing.disabled = undefined;
  if (change === 'reset') {
    const { disabled, retired } = pairing;
    task.pairings[task.pairings.indexOf(pairing)] = { ...newPairing(memory, task, agent), disabled, retired };
    memory.errors = memory.errors.filter((error) => error.task !== task.name || error.agent !== agent);
    fitTask(memory, task);
  }
}

function steer(memory: Memory, steering: Steering): void {
  // Its general skill comes back from whatever records of other tasks remain.
  if (steering.change === 'reset') memory.agents.delete(steering.agent);
  for (const task of memory.tasks.values()) {
    if ((steering.task ?? task.name) === task.name) steerTask(memory, task, steering);
  }
}

export function apply(memory: Memory, entry: Entry): void {
  if ('outcome' in entry) learn(memory, entry.outcome, entry.at);
  else if ('steering' in entry) steer(memory, entry.steering);
  else {
    const task = taskOf(memory, entry.declared.task);
    declareAgents(memory, task, [...new Set(entry.declared.agents)]);
    task.lastUsedAt ||= entry.at;
  }
}
