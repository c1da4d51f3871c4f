import { everyItem } from '../../../client/lists/paging.js';
import type { PendingRequest } from '../../../client/types.js';
import type { RequestKind } from '../../../workflows/core/protocol/record.js';
import { noteIfUnknown } from '../ids.js';
import type { CommonOptions, SenderOptions } from '../options.js';
import { fold } from '../output/fold.js';
import { paint, plain, plainJson, print } from '../output/terminal.js';
import { commandLine, count, duration, names } from '../output/wording.js';
import { senderName } from '../sender.js';
import { withClient } from '../with-client.js';

export interface PendingOptions extends CommonOptions, SenderOptions {
  job?: string;
  kind?: RequestKind;
}

function linesFor(request: PendingRequest, now: number): string[] {
  const { id, kind, runId, question, approvers, quorum, votes, expiresAt, nobodyTold } = request;
  const leftMs = expiresAt ? Date.parse(expiresAt) - now : undefined;
  const facts = [
    `asked of ${names(approvers)}`,
    quorum > 1 && `${votes.length} of ${quorum} votes${votes.length > 0 ? ` (${names(votes)})` : ''}`,
    leftMs !== undefined && (leftMs > 0 ? `${duration(leftMs)} left` : 'overdue'),
    nobodyTold && 'no notice sent',
  ];
  return [
    `${paint('bold', plain(id))}  ${kind === 'confirmation' ? kind : paint('yellow', kind)}  ${plain(runId)}`,
    ...fold(`  ${plain(question)}`),
    paint('dim', `  ${facts.filter(Boolean).join('; ')}`),
    '',
  ];
}

export async function pending(options: PendingOptions): Promise<void> {
  const { job, kind, as, group: groups } = options;
  const person = as !== undefined || groups ? { name: senderName(as), groups } : undefined;
  await withClient(options, async (client) => {
    const requests: PendingRequest[] = [];
    for await (const request of everyItem((paging) => client.pending({ job, kind, person, ...paging })))
      requests.push(request);
    if (requests.length === 0) await noteIfUnknown(client, job);
    if (options.json) return print(plainJson(requests));
    const [newest] = requests;
    if (!newest) return print('Nothing waits for an answer.');
    const now = Date.now();
    print(requests.flatMap((request) => linesFor(request, now)).join('\n'));
    print(
      `${count(requests.length, 'request')}. To read one, with the ways to answer it: ${commandLine(['show', newest.id], options)}`,
    );
  });
}
