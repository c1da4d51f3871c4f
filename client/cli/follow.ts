import { setTimeout as sleep } from 'node:timers/promises';
import { CountersignError } from '../../workflows/core/error.js';
import type { RunRecord } from '../../workflows/core/record.js';
import type { Countersign } from '../types.js';
import { EXIT } from './exit-codes.js';
import { isFault } from './fault.js';
import { onInterrupt } from './interrupt.js';
import type { CommonOptions } from './options.js';
import { createProgress } from './progress.js';
import { paint, plain, plainJson, print, tell } from './terminal.js';
import { webUiLink } from './web-ui.js';
import { commandLine } from './wording.js';

/** Long enough for a deploy, and short enough that a script does not hang. */
const PATIENCE_MS = 60_000;

export function exitCodeOf({ status }: RunRecord): number {
  return status === 'completed' ? EXIT.ok : status === 'action_unknown' ? EXIT.unsettled : EXIT.no;
}

/** Prints what happens in a run until it is over. With `--json`, that goes to standard error and the record follows. */
export async function follow(client: Countersign, runId: string, options: CommonOptions): Promise<void> {
  const say = options.json ? tell : print;
  const resume = commandLine(['show', runId, '--follow'], options);
  onInterrupt(() => tell('', `The run goes on. To follow it again: ${resume}`));
  const link = await webUiLink(client, runId);
  if (link) say(paint('dim', plain(link)));

  const progress = createProgress({ answerOn: options });
  let lostAt: number | undefined;
  for (;;) {
    try {
      for await (const record of client.watch(runId)) {
        if (lostAt) tell('A worker is back.');
        lostAt = undefined;
        say(...progress(record));
        process.exitCode = exitCodeOf(record);
        if (record.endedAt && options.json) print(plainJson(record));
      }
      return;
    } catch (error) {
      if (!isFault(error, 'no_worker')) throw error;
      if (!lostAt)
        tell('No worker serves this run now. It is safe, and goes on when one starts. Waiting up to a minute…');
      lostAt ??= Date.now();
      if (Date.now() - lostAt > PATIENCE_MS) {
        throw new CountersignError('no_worker', `No worker came back for ${runId}. Start one, and the run goes on.`);
      }
      await sleep(1000);
    }
  }
}
