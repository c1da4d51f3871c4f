import { lastMoment, openRequests } from '../../../workflows/core/approval/request.js';
import type { RunRecord } from '../../../workflows/core/protocol/record.js';
import { actionLines } from '../../../workflows/core/record/procedure-wording.js';
import { earlierHands, heldUp, stageName } from '../../../workflows/core/record/wording.js';
import type { ServerOptions } from '../options.js';
import { fold, terminalWidth } from './fold.js';
import { detailsWithAmounts, factsWithAmounts, withAmounts } from './money.js';
import { linkLines, queueLines } from './progress.js';
import { glimpse, statusLine, storyOf } from './story.js';
import { paint, plain, plainJson } from './terminal.js';
import { waysToAnswer } from './ways-to-answer.js';
import { amount, names } from './wording.js';

const GUTTER = 10;

const labelled = (label: string, lines: string[]): string[] =>
  lines.map((line, index) => (index === 0 ? paint('dim', label.padEnd(GUTTER)) : ' '.repeat(GUTTER)) + line);

const prose = (label: string, lines: string[]): string[] =>
  labelled(
    label,
    lines.flatMap((line) => fold(line, terminalWidth() - GUTTER)),
  );

const moment = (iso: string | undefined): string | undefined => iso && `${iso.slice(0, 19).replace('T', ' ')} UTC`;

/** Never shortened: this is what a person approves. */
function whole(value: unknown): string[] {
  if (value === undefined) return [];
  const line = plainJson(value);
  return line.length <= 70 ? [line] : JSON.stringify(value, null, 2).split('\n').map(plain);
}

function timeline(record: RunRecord): string[] {
  let day = '';
  return storyOf(record).flatMap(({ at, lines }) => {
    const heading = at.slice(0, 10) === day ? [] : [paint('dim', `${plain(at.slice(0, 10))} (UTC)`)];
    day = at.slice(0, 10);
    return [...heading, ...prose(plain(at.slice(11, 19)), lines)];
  });
}

export function showLines(record: RunRecord, link: string | undefined, options: ServerOptions): string[] {
  const { requester, facts, evidence, cost, moneySchemas } = record;
  const sections = [
    [
      ...labelled('Run', [paint('bold', plain(record.runId))]),
      ...prose('Status', [statusLine(record)]),
      ...labelled('Behind', queueLines(record, options)),
      ...prose('Started', [`${moment(record.startedAt)}${requester ? `, for ${plain(requester)}` : ''}`]),
      ...labelled('Input', whole(withAmounts(moneySchemas?.input, record.input))),
      ...labelled('Cost', cost > 0 ? [amount(cost)] : []),
      ...labelled('Web UI', link ? [plain(link)] : []),
    ],
    timeline(record),
    [
      ...prose(
        'Facts',
        Object.entries(factsWithAmounts(record, facts)).map(([task, fact]) => `${plain(task)}: ${glimpse(fact)}`),
      ),
      ...prose('Evidence', evidence.length > 0 ? [names(evidence)] : []),
      ...labelled('Links', linkLines(record)),
      ...labelled('Draft', whole(withAmounts(moneySchemas?.draft, record.draft))),
      ...prose('Actions', actionLines(record.actions).map(plain)),
    ],
    ...openRequests(record).map((request) => [
      ...prose('Waiting', [paint('bold', plain(request.question))]),
      ...labelled(request.kind === 'stopped' ? 'Facts now' : 'Details', whole(detailsWithAmounts(record, request))),
      ...prose('Locks', [heldUp(request, record) ?? []].flat().map(plain)),
      ...prose('Asked of', [names(request.approvers) + (request.stage ? `, in ${stageName(request.stage)}` : '')]),
      ...prose('Before', [earlierHands(request) ?? []].flat().map(plain)),
      ...labelled('Votes', request.quorum > 1 ? [`${request.votes.length} of ${request.quorum}`] : []),
      ...labelled('Until', [moment(lastMoment(request)) ?? 'a person answers']),
      ...labelled('To answer', waysToAnswer(request, request.allowed, record, options)),
    ]),
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}
