import { openRequests } from '../../../workflows/core/approval/request.js';
import type { Decision, RequestRecord, RunRecord } from '../../../workflows/core/protocol/record.js';
import { actionLines } from '../../../workflows/core/record/procedure-wording.js';
import { heldUp } from '../../../workflows/core/record/wording.js';
import type { ServerOptions } from '../options.js';
import { fold } from './fold.js';
import { detailsWithAmounts } from './money.js';
import { glimpse, storyOf } from './story.js';
import { plain } from './terminal.js';
import { waysToAnswer } from './ways-to-answer.js';
import { commandLine } from './wording.js';

export const linkLines = ({ links = [] }: RunRecord): string[] =>
  links.map(({ label, url }) => plain(`${label}: ${url}`));

/** The run that this one waits behind, and the command that tells what it is doing. */
export function queueLines({ waitingFor }: RunRecord, server: ServerOptions): string[] {
  if (!waitingFor) return [];
  const { lock, runId } = waitingFor;
  return [`${plain(runId)}, which holds the lock ${plain(lock)}`, commandLine(['show', runId], server)];
}

function usualAnswers({ kind, allowed }: RequestRecord): Decision[] {
  return kind === 'confirmation' ? ['approve', 'reject'] : allowed.filter((decision) => decision !== 'comment');
}

/**
 * Returns a function that takes one run's successive records and gives the lines that are new each time.
 * A new request is followed by the commands that answer it on this server.
 */
export function createProgress(server: ServerOptions): (record: RunRecord) => string[] {
  const told = new Set<string>();
  const isNew = (key: string): boolean => !told.has(key) && Boolean(told.add(key));
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [`  ${heading}:`, ...lines.map((line) => `    ${line}`)] : [];
  const hint = (request: RequestRecord, record: RunRecord): string[] => [
    ...section('Actions', actionLines(record.actions).map(plain)),
    ...section('Evidence', linkLines(record)),
    ...section(
      "Today's facts",
      request.kind === 'stopped' && request.details ? [glimpse(detailsWithAmounts(record, request))] : [],
    ),
    ...section('To answer', waysToAnswer(request, usualAnswers(request), record, server)),
  ];
  return (record) => {
    const [holder, command] = queueLines(record, server);
    return [
      ...storyOf(record).flatMap(({ key, lines }) => (isNew(key) ? lines.flatMap((line) => fold(line)) : [])),
      ...(holder && isNew(holder) ? [...fold(`Waiting behind ${holder}`), `  To see why: ${command}`] : []),
      ...openRequests(record).flatMap((request) => {
        const held = heldUp(request, record);
        return [
          ...(held && isNew(held) ? fold(`  ${plain(held)}`) : []),
          ...(isNew(request.id) ? hint(request, record) : []),
        ];
      }),
    ];
  };
}
