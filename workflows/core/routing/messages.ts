/** What workers and operators send to the memory workflow, and what it answers. */

import { BOUNDS } from '../values/bounds.js';
import { isObject, shorten } from '../values/json.js';
import type { Failure, Outcome } from './outcome.js';
import type { SavedMemory } from './storage.js';
import type { Steering, TaskStats } from './types.js';

export const MEMORY_SIGNALS = { report: 'report', move: 'move' } as const;
export const MEMORY_QUERIES = { news: 'news', statistics: 'statistics' } as const;

export const BATCH_ENTRIES = 500;
const ERROR_LENGTH = 160;
const KEPT_FAILURES = 4;
const RESULTS: unknown[] = ['success', 'error', 'wrong', 'overruled'];
const CHANGES: unknown[] = ['pin', 'unpin', 'disable', 'enable', 'reset'];

export type Entry =
  | { outcome: Outcome; at: number }
  | { declared: { task: string; agents: string[] }; at: number }
  | { steering: Steering; at: number };

/** A sender numbers its batches from 1, and repeats each one until it is acknowledged. */
export interface Batch {
  sender: string;
  number: number;
  entries: Entry[];
}

/** How far a worker has read: a run of the memory workflow, and a count of the batches that it took. */
export interface Cursor {
  run: string;
  batches: number;
}

export interface NewsQuestion {
  sender: string;
  cursor?: Cursor;
}

/** Other senders' entries since the cursor or, where that is too far back, everything. */
export type News = { cursor: Cursor } & ({ entries: Entry[] } | { memory: SavedMemory; lastCounted: number });

/** Tasks come by name, a page at a time, since all of them together can pass Temporal's payload limit. */
export interface StatisticsPage {
  tasks: TaskStats[];
  /** Ask again with this as the argument for the next page. */
  next?: string;
}

const isName = (value: unknown): value is string => typeof value === 'string' && value.length <= 2 * BOUNDS.nameLength;

const amount = (value: unknown): number | undefined =>
  typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;

const isFailure = (value: unknown): value is Failure =>
  isObject(value) && isName(value.agent) && (value.kind === 'error' || value.kind === 'wrong');

/** Keeps what learning reads: the first wrong answers and the last failure. */
function shortened(after: Failure[]): Failure[] {
  if (after.length <= KEPT_FAILURES) return after;
  const wrong = after.slice(0, -1).filter(({ kind }) => kind === 'wrong');
  return [...wrong.slice(0, KEPT_FAILURES - 1), ...after.slice(-1)];
}

/** Bounds an outcome's size, and drops figures such as NaN that would spoil the records for good. */
export function tidyOutcome({ task, agent, result, after, durationMs, cost, tokens, error }: Outcome): Outcome {
  return {
    task,
    agent,
    result,
    after: shortened(after),
    durationMs: amount(durationMs),
    cost: amount(cost),
    tokens: amount(tokens),
    error: typeof error === 'string' ? shorten(error, ERROR_LENGTH) : undefined,
  };
}

function isEntry(value: unknown): value is Entry {
  if (!isObject(value) || !(Number(amount(value.at)) < 8e15) || Object.keys(value).length !== 2) return false;
  const { outcome, declared, steering } = value;
  if (isObject(outcome)) {
    const { task, agent, result, after } = outcome;
    return isName(task) && isName(agent) && RESULTS.includes(result) && Array.isArray(after) && after.every(isFailure);
  }
  if (isObject(declared))
    return isName(declared.task) && Array.isArray(declared.agents) && declared.agents.every(isName);
  return (
    isObject(steering) && isName(steering.task ?? '') && isName(steering.agent) && CHANGES.includes(steering.change)
  );
}

/** Anyone who can reach Temporal can send a signal, and a handler that throws would stop the memory for good. */
export function readBatch(value: unknown): (Batch & { garbled: unknown[] }) | undefined {
  if (!isObject(value) || !isName(value.sender) || !Array.isArray(value.entries)) return undefined;
  const number = amount(value.number);
  if (!number) return undefined;
  const all: unknown[] = value.entries;
  const entries = all
    .filter(isEntry)
    .map((entry) => ('outcome' in entry ? { outcome: tidyOutcome(entry.outcome), at: entry.at } : entry));
  return { sender: value.sender, number, entries, garbled: all.filter((entry) => !isEntry(entry)) };
}
