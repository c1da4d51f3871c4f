/** The locks and amounts that a job's functions name, and what people are told when a keeper says no. */

import type { KeeperReply, LimitRule } from '../protocol/keeper.js';
import type { Problem, Spend } from '../protocol/record.js';
import { BOUNDS } from '../values/bounds.js';
import { quoted, refuse } from '../values/options.js';
import { normalise } from '../values/people.js';

const UNITS: [string, number][] = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
];

export const jobLock = (job: string): string => normalise(`job/${job}`);

/** Upper case first, so that letters with two lower-case forms, such as ß and ς, give one name. */
export function sharedName(what: string, value: unknown): string {
  const text = typeof value === 'number' && Number.isFinite(value) ? String(value) : value;
  const name = typeof text === 'string' ? normalise(normalise(text).toUpperCase()).replace(/\s*:\s*/g, ':') : '';
  if (name.length > 0 && name.length <= BOUNDS.lockLength && !/\p{Cs}/u.test(name)) return name;
  return refuse(what, `text of 1 to ${BOUNDS.lockLength} characters`, value);
}

/** Every run takes its locks in this order, so no two can wait for each other. */
export function lockNames(named: unknown): string[] {
  const names = [...new Set([named].flat().map((name) => sharedName("A lock's name", name)))];
  const fits = names.length > 0 && names.length <= BOUNDS.locks;
  return fits ? names.sort() : refuse('The number of locks', `from 1 to ${BOUNDS.locks}`, names.length);
}

export function describeRule({ max, perMs, countsRuns }: Pick<LimitRule, 'max' | 'perMs' | 'countsRuns'>): string {
  const [unit, unitMs] = UNITS.find(([, ms]) => perMs % ms === 0) ?? ['millisecond', 1];
  const count = perMs / unitMs;
  return `${max}${countsRuns ? ' runs' : ''} per ${count === 1 ? unit : `${count} ${unit}s`}`;
}

export function describeConflict(rule: LimitRule, other: LimitRule): string {
  const define = (one: LimitRule): string =>
    `"${one.job}" as ${describeRule(one)}${one.hasBy ? ', with by' : ''}${one.onlyAuto ? ', only auto' : ''}`;
  return `Two jobs define the limit "${rule.limit}" differently: ${define(rule)}, and ${define(other)}.`;
}

export function limitProblem({ rule, by, amount }: Spend, reply: KeeperReply): Problem {
  if (reply.is === 'conflict')
    return { code: 'limit_conflict', message: describeConflict(rule, reply.with), unfixable: true };
  const limit = `the limit "${rule.limit}" of ${describeRule(rule)}${by === undefined ? '' : ` for ${quoted(by)}`}`;
  if (reply.is !== 'over') {
    const message = `The keeper of ${limit} is full, at ${BOUNDS.keeperBytes} bytes, until older totals have expired.`;
    return { code: 'over_limit', message, unfixable: true };
  }
  const room =
    reply.roomAtMs === undefined
      ? 'There will never be room for that much.'
      : `There is room from ${new Date(reply.roomAtMs).toISOString()}, at the earliest.`;
  return {
    code: 'over_limit',
    message: `${amount} more would pass ${limit}: ${reply.total} is spent. ${room}`,
    unfixable: true,
  };
}
