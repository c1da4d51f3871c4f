import type { Reply } from '../protocol/activities.js';
import type { ReviewSpec, TaskSpec } from '../protocol/spec.js';
import type { Json } from '../values/json.js';
import type { Executor } from './executor.js';
import { type Facts, factOf, markStale, sourceNames } from './facts.js';
import { checkCall } from './round.js';
import { runSteps, type StepsRun } from './steps.js';

export interface RereadStart {
  spec: ReviewSpec;
  input: Json;
  facts: Facts;
  key: string;
  draftSchema: Json;
}

/** The sources that a draft rests on. */
export const sourcesRead = ({ spec, facts }: Pick<RereadStart, 'spec' | 'facts'>): TaskSpec[] =>
  spec.steps.filter(({ source, name }) => source && factOf(facts, name));

/** Reads an approved draft's sources again, and runs the checks on what they say now. */
export async function reread(
  executor: Executor,
  start: RereadStart,
): Promise<Reply<'countersignRecheck'> & { read: StepsRun }> {
  const { spec, input, key, draftSchema } = start;
  const steps = sourcesRead(start);
  const sources = sourceNames(steps);
  const facts = markStale(start.facts, sources);
  const read = await runSteps(executor, { spec, steps, input, facts, label: 'before acting' });
  if (read.problems.length > 0) return { read, passed: [], problems: read.problems };
  const call = { ...checkCall({ spec, input, facts: read.facts }), key, draftSchema, sources };
  try {
    const occasion = { id: 'check', summary: 'Check again before acting' };
    return { read, ...(await executor.call('countersignRecheck', call, occasion)) };
  } catch (error) {
    return { read, passed: [], problems: [executor.problemOf(error, 'review_failed')] };
  }
}
