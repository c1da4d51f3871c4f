import type { Countersign } from '../../../client/types.js';
import type { Decision } from '../../../workflows/core/protocol/record.js';
import type { Json } from '../../../workflows/core/values/json.js';
import { normalise } from '../../../workflows/core/values/people.js';
import { EXIT } from '../exit-codes.js';
import { badOption } from '../fault.js';
import { mayBeRequestId } from '../ids.js';
import { readJson } from '../input/read-json.js';
import { withFieldsSet } from '../input/set-fields.js';
import type { CommonOptions, SenderOptions } from '../options.js';
import { plainJson, print } from '../output/terminal.js';
import { verdictLines } from '../output/verdict.js';
import { senderName } from '../sender.js';
import { withClient } from '../with-client.js';

interface AnswerCommandOptions extends CommonOptions, SenderOptions {
  run?: string;
  note?: string;
  draft?: string;
  set?: string[];
  rounds?: number;
  dropEdits?: boolean;
}

const EXIT_CODES = { counted: EXIT.ok, refused: EXIT.no, already_decided: EXIT.no, queued: EXIT.unsettled };

function checkOptions(id: string, decision: Decision, options: AnswerCommandOptions): void {
  const { draft, set, rounds, dropEdits, note } = options;
  // A run's open request may be another by now than the one that the sender read.
  if (!mayBeRequestId(id))
    throw badOption(`${id} is not a request's id. Those look like k7m2x9qp: see pending or show.`);
  const edits = draft !== undefined || set !== undefined;
  if (decision === 'edit' && !edits) throw badOption('An edit needs --set FIELD=VALUE, or the whole draft in --draft.');
  if (decision !== 'edit' && edits) throw badOption('--draft and --set go only with edit.');
  if (decision !== 'send_back' && rounds !== undefined) throw badOption('--rounds goes only with send-back.');
  if (decision !== 'send_back' && dropEdits) throw badOption('--drop-edits goes only with send-back.');
  if (decision === 'comment' && !note?.trim()) throw badOption('A comment needs its text in --note.');
  if (decision === 'skip' && !note?.trim()) throw badOption('A skip needs its reason in --note.');
}

/** If the draft is replaced meanwhile, so is the request, and the edit is refused as stale. */
async function patchedDraft(client: Countersign, runId: string, assignments: string[]): Promise<Json> {
  const { draft } = await client.get(runId);
  if (draft === undefined) throw badOption('There is no draft yet to change. Give a whole one in --draft.');
  return withFieldsSet(draft, assignments);
}

export async function sendAnswer(id: string, decision: Decision, options: AnswerCommandOptions): Promise<void> {
  checkOptions(id, decision, options);
  const requestId = normalise(id);
  const { group: groups, note, rounds, dropEdits, set } = options;
  const by = senderName(options.as);
  const whole = options.draft === undefined ? undefined : await readJson(options.draft);
  await withClient(options, async (client) => {
    const runId = options.run ?? (await client.runOf(requestId));
    const draft = set ? await patchedDraft(client, runId, set) : whole;
    const verdict = await client.answer({
      runId,
      requestId,
      answer: decision,
      by,
      groups,
      note,
      draft,
      rounds,
      dropEdits,
      channel: 'cli',
    });
    print(...(options.json ? [plainJson(verdict)] : verdictLines(verdict)));
    process.exitCode = EXIT_CODES[verdict.status];
  });
}
