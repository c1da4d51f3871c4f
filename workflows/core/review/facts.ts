/** What the steps have produced, and which of it can be reused. */

import type { EvidenceLink, RunRecord } from '../protocol/record.js';
import type { ReviewSpec, TaskSpec } from '../protocol/spec.js';
import { canonical, type Json } from '../values/json.js';

export interface Fact {
  value: Json;
  evidence: string[];
  links?: EvidenceLink[];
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

/** A link's address is left out, since a signed one changes with each read. */
export const hashesOf = (fact?: Fact): Record<string, Json> =>
  Object.fromEntries(fact?.links?.map(({ label, sha256 = null }) => [label, sha256]) ?? []);

export const differs = (old: Fact | undefined, fresh: Fact): boolean =>
  old !== undefined && canonical([old.value, hashesOf(old)]) !== canonical([fresh.value, hashesOf(fresh)]);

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

/** The facts as the record shows them to people. */
export function displayOf(
  { draft: draftStep, steps }: ReviewSpec,
  facts: Facts,
): Pick<RunRecord, 'draft' | 'facts' | 'evidence' | 'links'> {
  const { [draftStep]: draft, ...others } = valuesOf(facts);
  const links = steps.flatMap(({ name }) => factOf(facts, name)?.links ?? []);
  return { draft, facts: others, evidence: evidenceOf(facts, steps), links: links.length > 0 ? links : undefined };
}

export const bytesOf = (facts: Facts): number => Object.values(facts).reduce((sum, { bytes }) => sum + bytes, 0);
