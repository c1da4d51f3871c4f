import { SIGNALS } from '../protocol/names.js';
import type { RequestRecord } from '../protocol/record.js';
import { currentAttempt } from './request.js';

/** An indented block, in which Markdown reads nothing as markup. */
const verbatim = (text: string): string => text.replace(/\r\n?/g, '\n').replace(/^/gm, '    ');

const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Markdown for the Temporal Web UI: the question, and the exact signal that answers it. */
export function describeRequest(request: RequestRecord, runId: string): string {
  const { attempt, retriesLeft } = currentAttempt(request);
  const answer = { confirmation: 'yes', case: 'no', outcome: 'done', stopped: 'retry' }[request.kind];
  const input = JSON.stringify({ requestId: request.id, answer, by: 'YOUR NAME' });
  return [
    `**Waiting for a person: ${request.kind} \`${request.id}\`** (attempt ${attempt}, ${retriesLeft} retries left)`,
    verbatim([request.question, request.reason ?? [], `Approvers: ${request.approvers.join(', ')}`].flat().join('\n')),
    `Send the signal \`${SIGNALS.answer}\` with this data. The answer can be: ${request.allowed.join(', ')}.`,
    verbatim(input),
    'Or, in a terminal:',
    verbatim(`temporal workflow signal -w ${shellWord(runId)} --name ${SIGNALS.answer} --input ${shellWord(input)}`),
  ].join('\n\n');
}
