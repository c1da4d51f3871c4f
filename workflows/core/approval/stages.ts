/** Approval in stages. Each is a request of its own, and one person counts in one stage only. */

import type { Ruling } from '../protocol/spec.js';
import { BOUNDS } from '../values/bounds.js';
import { CountersignError } from '../values/error.js';
import { onlyKnown, refuse } from '../values/options.js';
import { headcount } from '../values/people.js';
import { ASK_OPTIONS, type AskOptions, type AskSettings, readAskOptions } from './ask-options.js';

/** What a stage leaves out stays as `confirm` has it, but for its approvers, its quorum and its backup. */
export interface StageOptions<Duration = unknown> extends AskOptions<Duration> {
  approvers: string[];
}

export const stagesOf = (ruling: Exclude<Ruling, { fault: string }>, terms: AskSettings): AskSettings[] =>
  ruling.stages ?? [{ ...terms, approvers: ruling.approvers, quorum: ruling.quorum }];

export const approvalsNeeded = (stages: AskSettings[]): number => stages.reduce((sum, { quorum }) => sum + quorum, 0);

/** Whether each stage can have its quorum from those whom it admits, with nobody in two stages. */
export function canFill<Stage extends { quorum: number }>(
  stages: Stage[],
  admitted: (stage: Stage) => string[],
): boolean {
  const seats = stages.flatMap((stage) => Array<string[]>(stage.quorum).fill(admitted(stage)));
  const seatOf = new Map<string, string[]>();
  // A seat takes a free person, or one whose own seat can be given to another.
  const fill = (seat: string[], tried: Set<string>): boolean =>
    seat.some((person) => {
      if (tried.has(person)) return false;
      const taken = seatOf.get(person);
      tried.add(person);
      return (!taken || fill(taken, tried)) && seatOf.set(person, seat).has(person);
    });
  return seats.every((seat) => fill(seat, new Set()));
}

/** Only named people can be counted: a group may have any number of members. */
export function canBeMet(stages: AskSettings[], requesters: string[] = [], barred: string[] = []): boolean {
  const asked = ({ approvers, backup }: AskSettings): string[] => [...approvers, ...(backup?.approvers ?? [])];
  return canFill(
    stages.filter((stage) => headcount(asked(stage)) < Infinity),
    (stage) =>
      asked(stage).filter(
        (name) => !barred.includes(name) && (stage.requesterMayApprove || !requesters.includes(name)),
      ),
  );
}

export function readStages(
  option: string,
  given: unknown,
  { requesterMayApprove, maxAttempts, timeoutMs, deadlineMs }: AskSettings,
  parseDuration: (text: never) => number,
): AskSettings[] {
  if (!Array.isArray(given) || given.length === 0 || given.length > BOUNDS.stages) {
    return refuse(option, `a list of 1 to ${BOUNDS.stages} stages`, given);
  }
  const stages = given.map((stage: StageOptions, index) => {
    const name = `${option}.${index}`;
    onlyKnown(name, stage, ASK_OPTIONS);
    if (stage.approvers === undefined) refuse(`${name}.approvers`, 'a list', undefined);
    const inherited = { requesterMayApprove, maxAttempts, timeout: timeoutMs, deadline: deadlineMs };
    const own = Object.fromEntries(Object.entries(stage).filter(([, value]) => value !== undefined));
    return readAskOptions({ ...inherited, ...own }, parseDuration, name);
  });
  if (canBeMet(stages)) return stages;
  throw new CountersignError(
    'invalid_option',
    `${option} can never be met, since one person counts in one stage only.`,
  );
}
