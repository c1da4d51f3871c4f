/** Whether an approval still stands, on fresh facts and under today's job. */

import type { AskSettings } from '../approval/ask-options.js';
import { canFill, stagesOf } from '../approval/stages.js';
import type { Vote } from '../protocol/acting.js';
import type { ReviewSpec, Ruling } from '../protocol/spec.js';
import { differs, type Facts, factOf } from '../review/facts.js';
import { isAmong } from '../values/people.js';

/** The steps whose output is not what it was, but for sources that are declared not to lapse an approval. */
export const lapsingChanges = ({ steps }: ReviewSpec, before: Facts, after: Facts): string[] =>
  steps
    .filter(({ name, lapses = true }) => {
      const [old, fresh] = [factOf(before, name), factOf(after, name)];
      return lapses && (old && fresh ? differs(old, fresh) : old !== fresh);
    })
    .map(({ name }) => name);

/**
 * Whether a task's output rests on a fact that has changed since. A draft that people approved is kept for them to
 * see again beside the change. Nobody has seen an automatic one, so it is written again like any other output.
 */
export function needsRework(spec: ReviewSpec, facts: Facts, keepsDraft: boolean): boolean {
  const kept = keepsDraft ? spec.draft : undefined;
  return spec.steps.some(({ name, source }) => !source && name !== kept && factOf(facts, name)?.stale);
}

/** Reading a source marks all that needs it. The draft is what was judged, so only a lapsing change counts for it. */
export function withDraftMarked(spec: ReviewSpec, before: Facts, after: Facts): Facts {
  const draft = factOf(before, spec.draft);
  const needs = spec.steps.find(({ name }) => name === spec.draft)?.needs ?? [];
  const affected = lapsingChanges(spec, before, after).some((name) => needs.includes(name));
  return draft && !affected ? { ...after, [spec.draft]: draft } : after;
}

export function votesSuffice(
  votes: Vote[],
  ruling: Exclude<Ruling, { fault: string }>,
  terms: AskSettings,
  requesters: string[],
): boolean {
  const admitted = ({ approvers, backup, requesterMayApprove }: AskSettings): string[] =>
    votes.flatMap(({ by, groups, attempt }) => {
      const asked = backup && attempt >= backup.fromAttempt ? [...approvers, ...backup.approvers] : approvers;
      return isAmong({ name: by, groups }, asked) && (requesterMayApprove || !requesters.includes(by)) ? [by] : [];
    });
  return ruling.auto || canFill(stagesOf(ruling, terms), admitted);
}
