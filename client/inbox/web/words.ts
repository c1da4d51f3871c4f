import type { RunStatus } from '../../../workflows/core/protocol/record.js';
import { reveal } from '../../../workflows/core/record/wording.js';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

export const RUN_STATUSES: Record<RunStatus, [label: string, tone: Tone]> = {
  working: ['Agents at work', 'info'],
  waiting: ['Waiting for approval', 'info'],
  needs_human: ['Needs a person', 'warn'],
  acting: ['Acting', 'info'],
  action_unknown: ['Outcome unknown', 'bad'],
  completed: ['Done', 'good'],
  action_failed: ['Action failed', 'bad'],
  rejected: ['Rejected', 'bad'],
  timeout: ['Timed out', 'warn'],
  exceeded_max_retries: ['Not answered', 'warn'],
  cancelled: ['Cancelled', 'plain'],
  terminated: ['Terminated', 'plain'],
  failed: ['Failed', 'bad'],
};

/** `refundTo` and `refund_to` become "Refund to". A key that is no identifier stays as it is. */
export function labelOf(key: string): string {
  if (!/^[a-z][a-zA-Z0-9_]*$/.test(key)) return reveal(key);
  const spaced = key.replace(/([a-z0-9])([A-Z])/g, '$1 $2').replaceAll('_', ' ');
  return (spaced.charAt(0).toUpperCase() + spaced.slice(1).toLowerCase()).replace(/\bid(s?)\b/gi, 'ID$1');
}

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** Rounded down, so that nobody is promised time that they do not have. */
export function spanOf(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}

export const durationOf = (ms: number): string =>
  ms < 1000 ? `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms` : `${Number((ms / 1000).toFixed(1))} s`;

export const percentOf = (rate: number): string => `${Math.round(rate * 100)}%`;

export const roleOf = (role: string): string => reveal(role.replace(/^group:(.*)$/, 'the $1 group'));

export const runPath = (runId: string): string => `/run?id=${encodeURIComponent(runId)}`;
