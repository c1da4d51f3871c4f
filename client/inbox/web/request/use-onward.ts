/** Leads from one request to the next, for someone who works through a list. */

import { useLayoutEffect, useState } from 'preact/hooks';
import { useKept } from '../kept.js';
import type { Choice } from './offers.js';
import { type Queue, useQueue } from './use-queue.js';

export interface Answered {
  runId: string;
  requestId: string;
}

export interface Onward extends Queue {
  /** The request whose answer led to this page. */
  from?: Answered;
  /** Call it when an answer has counted. */
  answered(choice: Choice): void;
}

/** After these, the person has more to do in the same run. */
const UNFINISHED: Choice[] = ['comment', 'release', 'edit', 'override', 'retry'];

const cameFrom = (path: string): boolean => document.referrer !== '' && new URL(document.referrer).pathname === path;

export function useOnward(runId: string, requestId: string): Onward {
  const queue = useQueue(runId, requestId);
  const [last, keepLast] = useKept<Answered & { ledTo: string }>('last-answer');
  const [from] = useState(last?.ledTo === location.pathname + location.search ? last : undefined);
  // Someone who has followed a notice's link came for this one request, and stays to see what comes of it.
  const [walked, keepWalked] = useKept<boolean>('walking');
  const isWalking = cameFrom('/') || (cameFrom('/request') && walked === true);
  useLayoutEffect(() => keepWalked(isWalking), []);
  return {
    ...queue,
    from,
    answered(choice) {
      if (UNFINISHED.includes(choice)) return;
      queue.markAnswered();
      keepLast({ runId, requestId, ledTo: queue.afterAnswer });
      keepWalked(true);
      if (isWalking && queue.afterAnswer !== queue.back) location.assign(queue.afterAnswer);
    },
  };
}
