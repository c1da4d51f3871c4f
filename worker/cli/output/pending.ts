import type { PendingRequest } from '../../../client/types.js';
import { count, duration, earlierHands, stageName, TONES } from '../../../workflows/core/record/wording.js';
import type { ServerOptions } from '../options.js';
import { fold } from './fold.js';
import { paint, plain, toned } from './terminal.js';
import { commandLine, names } from './wording.js';

function linesFor(request: PendingRequest, now: number): string[] {
  const { id, kind, runId, question, about, approvers, quorum, votes, expiresAt, nobodyTold, stage } = request;
  const leftMs = expiresAt ? Date.parse(expiresAt) - now : undefined;
  const earlier = earlierHands(request);
  const facts = [
    stage && stageName(stage),
    `asked of ${names(approvers)}`,
    quorum > 1 && `${votes.length} of ${quorum} votes${votes.length > 0 ? ` (${names(votes)})` : ''}`,
    leftMs !== undefined && (leftMs > 0 ? `${duration(leftMs)} left` : 'overdue'),
    nobodyTold && 'no notice sent',
  ];
  return [
    `${paint('bold', plain(id))}  ${toned(TONES[kind], kind)}  ${plain(runId)}`,
    ...fold(`  ${plain(question)}`),
    ...(about ? fold(`  About: ${plain(about)}`) : []),
    paint('dim', `  ${facts.filter(Boolean).join('; ')}`),
    ...(earlier ? [paint('dim', `  ${plain(earlier)}`)] : []),
    '',
  ];
}

export function pendingLines(requests: PendingRequest[], server: ServerOptions): string[] {
  const [newest] = requests;
  if (!newest) return ['Nothing waits for an answer.'];
  const now = Date.now();
  const show = commandLine(['show', newest.id], server);
  return [
    ...requests.flatMap((request) => linesFor(request, now)),
    `${count(requests.length, 'request')}. To read one, with the ways to answer it: ${show}`,
  ];
}
