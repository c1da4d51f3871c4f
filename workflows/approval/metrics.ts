/** Temporal drops what a workflow measures during a replay, so a restart counts nothing again. */

import { metricMeter } from '@temporalio/workflow';
import type { RequestKind, RequestRecord } from '../core/protocol/record.js';

export function countOpened(kind: RequestKind): void {
  metricMeter.createCounter('countersign_requests_opened', undefined, 'Requests put to people').add(1, { kind });
}

export function timeClosed({ kind, status, decision, openedAt }: RequestRecord): void {
  metricMeter
    .createHistogram('countersign_time_to_decision', 'float', 'seconds', 'From a request to its decision or other end')
    .record(Math.max(0, Date.now() - Date.parse(openedAt)) / 1000, { kind, result: decision ?? status });
}
