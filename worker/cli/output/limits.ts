import type { HeldLock, Limits, LimitTotal, PendingRequest } from '../../../client/types.js';
import { describeRule } from '../../../workflows/core/acting/claim.js';
import { count, duration } from '../../../workflows/core/record/wording.js';
import type { ServerOptions } from '../options.js';
import { paint, plain } from './terminal.js';
import { commandsFor } from './ways-to-answer.js';
import { commandLine } from './wording.js';

function totalLine(total: LimitTotal): string {
  const { limit, by, onlyAuto } = total;
  const name = plain(by === undefined ? limit : `${limit}, for ${by}`);
  return `  ${name}: ${total.total} of ${describeRule(total)}${onlyAuto ? ', without approval' : ''}`;
}

function lockLines(
  { lock, runId, since, waiting }: HeldLock,
  unknown: PendingRequest[],
  server: ServerOptions,
): string[] {
  const age = duration(Math.max(0, Date.now() - Date.parse(since)));
  const request = unknown.find((one) => one.runId === runId);
  const advice = request
    ? [
        "Its action's outcome is unknown. Settle that, or release the lock and leave it unknown:",
        ...commandsFor(request.id, ['done', 'not_done', 'release'], server),
      ]
    : [`It is freed when the action ends. To follow that: ${commandLine(['show', runId, '--follow'], server)}`];
  return [
    `  ${plain(lock)}: held by ${plain(runId)} for ${age}${waiting > 0 ? `, with ${count(waiting, 'run')} waiting` : ''}`,
    ...advice.map((line) => `    ${line}`),
  ];
}

/** `unknown` holds the open requests about outcomes, through which people release locks. */
export function limitsLines({ totals, locks }: Limits, unknown: PendingRequest[], server: ServerOptions): string[] {
  return [
    ...(totals.length > 0 ? [paint('bold', 'Limits'), ...totals.map(totalLine)] : ['Nothing counts against a limit.']),
    '',
    ...(locks.length > 0
      ? [paint('bold', 'Locks'), ...locks.flatMap((lock) => lockLines(lock, unknown, server))]
      : ['No lock is held.']),
  ];
}
