/** Checks on options, shared by job definitions and by the building blocks inside workflows. */

import { BOUNDS } from './bounds.js';
import { CountersignError } from './error.js';
import { shorten } from './json.js';
import { headcount, isPersonName, normalise, normaliseApprover } from './people.js';

const TEN_YEARS_MS = 3650 * 86_400_000;

export function quoted(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(shorten(value, 80));
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  return typeof value === 'function' ? 'a function' : String(value);
}

export function refuse(option: string, expected: string, value: unknown): never {
  throw new CountersignError('invalid_option', `${option} must be ${expected}, not ${quoted(value)}.`);
}

export function wholeNumber(option: string, value: unknown, most: number, least = 1): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= least && value <= most) return value;
  return refuse(option, `a whole number from ${least} to ${most}`, value);
}

export function flag(option: string, value: unknown): boolean {
  return value === undefined || typeof value === 'boolean' ? value === true : refuse(option, 'true or false', value);
}

export const DURATION = `a duration of up to ten years, such as '30 seconds' or a number of milliseconds`;

/** Text without a unit is none: nobody who writes `'30'` means 30 ms. */
export function readDuration(value: unknown, parse: (text: never) => number): number | undefined {
  try {
    const ms = typeof value === 'string' && /[a-z]\s*$/i.test(value) ? parse(value.trim() as never) : value;
    return typeof ms === 'number' && ms >= 1 && ms <= TEN_YEARS_MS ? Math.ceil(ms) : undefined;
  } catch {
    return undefined;
  }
}

export const durationMs = (option: string, value: unknown, parse: (text: never) => number): number =>
  readDuration(value, parse) ?? refuse(option, DURATION, value);

export function personName(option: string, value: unknown): string {
  const name = typeof value === 'string' ? normalise(value) : '';
  return isPersonName(name) ? name : refuse(option, `a name of 1 to ${BOUNDS.personLength} characters`, value);
}

export function approverList(option: string, value: unknown): string[] {
  if (!Array.isArray(value) || value.length === 0 || value.length > BOUNDS.approvers) {
    return refuse(option, `a list of 1 to ${BOUNDS.approvers} people, 'group:NAME' or 'anyone'`, value);
  }
  const approvers = value.map((entry: unknown) => {
    const role = typeof entry === 'string' ? normaliseApprover(entry) : '';
    return isPersonName(role.replace(/^group:/, '')) ? role : refuse(`Each of ${option}`, 'a name', entry);
  });
  return [...new Set(approvers)];
}

export function quorumOf(option: string, value: unknown, approvers: string[]): number {
  return wholeNumber(option, value, Math.min(BOUNDS.approvers, headcount(approvers)));
}

/** A misspelt option would silently leave its default in force. */
export function onlyKnown(option: string, value: unknown, known: string[]): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) refuse(option, 'an object', value);
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  throw new CountersignError('invalid_option', `${option} has no option "${unknown}". It takes: ${known.join(', ')}.`);
}

/** Letter case is kept, since ids may differ in nothing else. */
export function runKey(value: unknown): string {
  const key = typeof value === 'string' ? value.normalize('NFC').trim() : '';
  const fits = key.length > 0 && key.length <= BOUNDS.keyLength && !/\p{Cc}|\p{Cs}/u.test(key);
  return fits ? key : refuse('The key', `text of 1 to ${BOUNDS.keyLength} characters on one line`, value);
}
