import { createInterface } from 'node:readline';
import type { Countersign, RequestRecord, RunRecord } from 'countersign/client';

export interface Conversation {
  /** Hears each state of the run before anything is asked about it. */
  onRecord?(record: RunRecord): void;
  /** Standard input has ended while a question waits. */
  onInputEnd?(): Promise<unknown>;
}

function promptOf({ question, attempts }: RequestRecord): string {
  const silence = attempts.at(-2)?.reason === 'silence' ? 'No answer came.\n' : '';
  return `${silence}${question} [y/n] (attempt ${attempts.length}, ${attempts.at(-1)?.retriesLeft} retries left)`;
}

/** Follows a run to its end, and sends what is typed as the answers to its requests. */
export async function converse(client: Countersign, runId: string, hooks: Conversation = {}): Promise<void> {
  const terminal = createInterface({ input: process.stdin, terminal: false });
  const lines = terminal[Symbol.asyncIterator]();
  let open: RequestRecord | undefined;
  let prompted = '';
  let listening: Promise<unknown> | undefined;

  /** Reads until an answer has had an effect, so that piped lines each meet a prompt of their own. */
  async function listen(): Promise<unknown> {
    const { value: answer, done } = await lines.next();
    if (!open) return undefined;
    if (done) return hooks.onInputEnd?.();
    const asked = prompted;
    const verdict = await client.answer({ runId, requestId: open.id, answer, by: 'you', channel: 'terminal' });
    console.log(verdict.message);
    const spent = verdict.status !== 'refused' || verdict.reason === 'unrecognised';
    if (!spent || prompted !== asked) return listen();
    listening = undefined;
    return undefined;
  }

  for await (const record of client.watch(runId)) {
    hooks.onRecord?.(record);
    open = record.requests.find(({ status }) => status === 'open');
    if (!open || prompted === `${open.id} ${open.attempts.length}`) continue;
    prompted = `${open.id} ${open.attempts.length}`;
    console.log(promptOf(open));
    listening ??= listen();
  }
  terminal.close();
  await listening;
}
