import { metricMeter } from '@temporalio/activity';
import type { Attempt } from '../../workflows/core/protocol/record.js';

export function countAttempt(task: string, { agent, result, durationMs }: Attempt): void {
  metricMeter
    .createCounter('countersign_attempts', undefined, "Agents' attempts at tasks")
    .add(1, { task, agent, result });
  if (durationMs === undefined) return;
  metricMeter
    .createHistogram('countersign_attempt_duration', 'float', 'seconds', 'How long an attempt took')
    .record(durationMs / 1000, { task, agent });
}
