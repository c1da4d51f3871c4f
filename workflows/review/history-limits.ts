/** Temporal terminates a workflow that passes one of its limits, and tells its parent no reason. So a review stops first. */

import { ApplicationFailure, workflowInfo } from '@temporalio/workflow';
import type { ReviewEnd } from '../core/review/rounds.js';
import { sizeInBytes } from '../core/values/json.js';
import { replaysFormat1 } from '../format-1/patch.js';

/** Temporal's are 50 MiB, 51,200 events and 2 MiB. The rest is room for the steps that are under way. */
const MOST = { historyBytes: 40 * 1024 * 1024, events: 45_000, resultBytes: 2000 * 1024 };

function refuseOver(what: string, amount: number, most: number, advice: string): void {
  if (amount <= most || replaysFormat1()) return;
  const message = `The review's ${what} come to ${amount}, over the limit of ${most}. ${advice}`;
  throw ApplicationFailure.nonRetryable(message, 'too_large');
}

export function checkRoomInHistory(): void {
  const { historySize, historyLength } = workflowInfo();
  const advice = 'Each step stores a copy of what it needs, so let fewer steps need large outputs.';
  refuseOver('bytes of history', historySize, MOST.historyBytes, advice);
  refuseOver('history events', historyLength, MOST.events, 'Use fewer steps, attempts or rounds.');
}

export function checkResultFits(end: ReviewEnd): ReviewEnd {
  const advice = 'Use fewer steps, attempts or rounds, or smaller outputs.';
  refuseOver('bytes of outputs, attempts and problems', sizeInBytes(end), MOST.resultBytes, advice);
  return end;
}
