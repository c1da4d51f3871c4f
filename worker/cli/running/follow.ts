import { setTimeout as sleep } from 'node:timers/promises';
import { webUiLink } from '../../../client/temporal/web-ui.js';
import type { Countersign } from '../../../client/types.js';
import type { RunRecord, RunStatus } from '../../../workflows/core/protocol/record.js';
import { duration, RUN_STATUSES } from '../../../workflows/core/record/wording.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { EXIT } from '../exit-codes.js';
import { isFault } from '../fault.js';
import { onInterrupt } from '../interrupt.js';
import type { CommonOptions } from '../options.js';
import { LiveLine } from '../output/live-line.js';
import { createProgress } from '../output/progress.js';
import { paint, plain, plainJson, print, tell } from '../output/terminal.js';
import { commandLine } from '../output/wording.js';

/** Long enough for a deploy, and short enough that a script does not hang. */
const PATIENCE_MS = 60_000;
const WORKER_LOST = 'No worker replies. The run is safe, and goes on when one does. Waiting about a minute.';

const EXIT_BY_STATUS: Partial<Record<RunStatus, number>> = {
  completed: EXIT.ok,
  action_unknown: EXIT.unsettled,
  partly_done: EXIT.partly,
};

export const exitCodeOf = ({ status }: RunRecord): number => EXIT_BY_STATUS[status] ?? EXIT.no;

/** Prints what happens in a run until it is over. With `--json`, that goes to standard error and the record follows. */
export async function follow(client: Countersign, runId: string, options: CommonOptions): Promise<void> {
  const say = options.json ? tell : print;
  const link = await webUiLink(client, runId);
  if (link) say(paint('dim', plain(link)));

  let doing = { text: 'Reading the run', since: Date.now() };
  const live = new LiveLine(
    () => `${doing.text}… ${duration(Math.ceil((Date.now() - doing.since + 1) / 1000) * 1000)}`,
  );
  const report = (text: string, write: () => void): void => {
    if (text !== doing.text) doing = { text, since: Date.now() };
    live.above(write);
  };
  const resume = commandLine(['show', runId, '--follow'], options);
  onInterrupt(() => live.above(() => tell(`The run goes on. To follow it again: ${resume}`)));

  const progress = createProgress(options);
  let lostAt: number | undefined;
  const onSilence = (): number => {
    if (!lostAt) report('Waiting for a worker', () => tell(WORKER_LOST));
    lostAt ??= Date.now();
    return lostAt;
  };
  try {
    for (;;) {
      try {
        for await (const record of client.watch(runId, { onSilence })) {
          report(RUN_STATUSES[record.status], () => {
            if (lostAt) tell('A worker is back.');
            say(...progress(record));
            if (record.endedAt && options.json) print(plainJson(record));
          });
          lostAt = undefined;
          process.exitCode = exitCodeOf(record);
        }
        return;
      } catch (error) {
        if (!isFault(error, 'no_worker')) throw error;
        if (Date.now() - onSilence() > PATIENCE_MS) {
          throw new CountersignError('no_worker', `No worker came back for ${runId}. Start one, and the run goes on.`);
        }
        await sleep(1000);
      }
    }
  } finally {
    live.close();
  }
}
