import type { LastLook } from '../../workflows/core/protocol/activities.js';
import type { Agent } from '../definitions/agent.js';
import type { Job } from '../definitions/job.js';
import { hashOf } from '../definitions/job-input.js';
import { attempt } from '../task/attempt.js';

/** Whether the sources, each tried once, still give what was approved. A read that fails or is cut short says no. */
export async function factsStand(job: Job, { input, given, hashes, timeoutMs }: LastLook): Promise<boolean> {
  const needs = { ...given };
  const endsAt = Date.now() + timeoutMs;
  for (const [name, hash] of hashes) {
    const source = job.tasks.get(name);
    if (!source?.spec.source) return false;
    const call = { task: name, agent: name, input, needs, before: [], faulted: [], maxAttempts: 1, reviewed: false };
    const reading = attempt(source, source.agents[name] as Agent, { ...call, timeoutMs: endsAt - Date.now() });
    const fact = await reading.then(({ fact }) => fact).catch(() => undefined);
    if (!fact || hashOf(fact.value) !== hash) return false;
    needs[name] = fact.value;
  }
  return true;
}
