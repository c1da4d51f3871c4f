/** What the steps have produced, and which of it can be reused. */

import type { TaskSpec } from '../protocol/spec.js';
import { canonical, type Json } from '../values/json.js';

export interface Fact {
  value: Json;
  evidence: string[];
  bytes: number;
  /** Who produced it. Absent where a person did, or a person's edit was laid over it. */
  agent?: string;
  /** It was faulted, or something that it rests on has changed, so its step runs again. */
  stale?: boolean;
}

/** By task name. */
export type Facts = Record<string, Fact>;

export const factOf = (facts: Facts, step: string): Fact | undefined =>
  Object.hasOwn(facts, step) ? facts[step] : undefined;

export function markStale(facts: Facts, steps: Iterable<string>): Facts {
  const marked = { ...facts };
  for (const step of steps) {
    const fact = factOf(facts, step);
    if (fact) marked[step] = { ...fact, stale: true };
  }
  return marked;
}

export const differs = (old: Fact | undefined, fresh: Fact): boolean =>
  old !== undefined && canonical(old.value) !== canonical(fresh.value);

export const sourceNames = (steps: TaskSpec[]): string[] =>
  steps.filter(({ source }) => source).map(({ name }) => name);

export function only(facts: Facts, steps: string[]): Facts {
  return Object.fromEntries(
    steps.filter((step) => Object.hasOwn(facts, step)).map((step) => [step, facts[step] as Fact]),
  );
}

export function valuesOf(facts: Facts): Record<string, Json> {
  return Object.fromEntries(Object.entries(facts).map(([step, { value }]) => [step, value]));
}

/** In the steps' order, whichever finished first. */
export function evidenceOf(facts: Facts, steps: TaskSpec[]): string[] {
  return [...new Set(steps.flatMap(({ name }) => factOf(facts, name)?.evidence ?? []))];
}

export const bytesOf = (facts: Facts): number => Object.values(facts).reduce((sum, { bytes }) => sum + bytes, 0);
