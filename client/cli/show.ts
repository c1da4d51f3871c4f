import type { RunRecord } from '../../workflows/core/record.js';
import { follow } from './follow.js';
import { findRun } from './ids.js';
import type { CommonOptions } from './options.js';
import { commandsFor, openRequestsOf } from './progress.js';
import { glimpse, statusLine, storyOf } from './story.js';
import { paint, plain, plainJson, print } from './terminal.js';
import { webUiLink } from './web-ui.js';
import { withClient } from './with-client.js';
import { amount, names } from './wording.js';

const GUTTER = 10;

const labelled = (label: string, lines: string[]): string[] =>
  lines.map((line, index) => (index === 0 ? paint('dim', label.padEnd(GUTTER)) : ' '.repeat(GUTTER)) + line);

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
    return [...heading, ...labelled(plain(at.slice(11, 19)), lines)];
  });
}

export function showLines(record: RunRecord, link: string | undefined, options: CommonOptions): string[] {
  const { requester, facts, evidence, cost } = record;
  const sections = [
    [
      ...labelled('Run', [paint('bold', plain(record.runId))]),
      ...labelled('Status', [statusLine(record)]),
      ...labelled('Started', [
        `${record.startedAt.slice(0, 19).replace('T', ' ')} UTC${requester ? `, for ${plain(requester)}` : ''}`,
      ]),
      ...labelled('Input', whole(record.input)),
      ...labelled('Cost', cost > 0 ? [amount(cost)] : []),
      ...labelled('Web UI', link ? [plain(link)] : []),
    ],
    timeline(record),
    [
      ...labelled(
        'Facts',
        Object.entries(facts).map(([task, fact]) => `${plain(task)}: ${glimpse(fact)}`),
      ),
      ...labelled('Evidence', evidence.length > 0 ? [names(evidence)] : []),
      ...labelled('Draft', whole(record.draft)),
    ],
    ...openRequestsOf(record).map((request) => [
      ...labelled('Waiting', [paint('bold', plain(request.question))]),
      ...labelled('Details', whole(request.details)),
      ...labelled('Asked of', [names(request.approvers)]),
      ...labelled('Votes', request.quorum > 1 ? [`${request.votes.length} of ${request.quorum}`] : []),
      ...labelled('Allowed', [request.allowed.map((decision) => decision.replace('_', '-')).join(', ')]),
      ...labelled('To answer', commandsFor(request, options)),
    ]),
  ];
  return sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}

export async function show(id: string, options: CommonOptions & { follow?: boolean }): Promise<void> {
  await withClient(options, async (client) => {
    const runId = await findRun(client, id);
    if (options.follow) return follow(client, runId, options);
    if (options.json) return print(plainJson(await client.get(runId)));
    const [record, link] = await Promise.all([client.get(runId), webUiLink(client, runId)]);
    print(showLines(record, link, options).join('\n'));
  });
}
