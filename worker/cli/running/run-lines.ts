import type { Countersign } from '../../../client/types.js';
import { count } from '../../../workflows/core/record/wording.js';
import { EXIT } from '../exit-codes.js';
import { countLines, inputLines } from '../input/read-lines.js';
import type { Line } from '../input/read-text.js';
import { onInterrupt } from '../interrupt.js';
import { ProgressBar } from '../output/progress-bar.js';
import { statusLine } from '../output/story.js';
import { plain, plainJson, print, tell } from '../output/terminal.js';
import { commandLine } from '../output/wording.js';
import { withClient } from '../with-client.js';
import { exitCodeOf } from './follow.js';
import { type RunOptions, type Started, startLines } from './start-lines.js';

/** Each is a long poll, and a namespace allows about 1,200 of those. */
const WATCHED_AT_ONCE = 200;

interface Inputs {
  lines: Iterable<Line> | AsyncIterable<Line>;
  total?: number;
  /** What the file's reader calls the place of one. */
  noun: 'line' | 'row';
}

const lineFor = (noun: string, { line, runId }: Started, news: string): string =>
  `${noun} ${line}: ${plain(runId)} ${news}`;

/** Tells each ending as it comes, so a run that waits for a person hides no other. Returns the worst exit code. */
async function awaitAll(runs: Started[], bar: ProgressBar, noun: string, json?: boolean): Promise<number> {
  const statuses = new Map<string, number>();
  let exitCode: number = EXIT.ok;
  const queue = runs.values();
  const watch = async (): Promise<void> => {
    for (const run of queue) {
      const record = await run.result();
      const { status, reason } = record;
      statuses.set(status, (statuses.get(status) ?? 0) + 1);
      exitCode = Math.max(exitCode, exitCodeOf(record));
      bar.advance(() => print(json ? plainJson({ ...run, status, reason }) : lineFor(noun, run, statusLine(record))));
    }
  };
  await Promise.all(Array.from({ length: WATCHED_AT_ONCE }, watch));
  bar.close();
  tell(`Ended: ${[...statuses].map(([status, runs]) => `${runs} ${status}`).join(', ')}.`);
  return exitCode;
}

/** Starts a run for each input. A bad one is named and holds up no other. */
export async function runEach(client: Countersign, job: string, inputs: Inputs, options: RunOptions): Promise<void> {
  const { lines, total, noun } = inputs;
  const { json, wait } = options;
  const runs: Started[] = [];
  const tally = { started: 0, existing: 0, refused: 0 };
  const summary = (): string =>
    `Started ${count(tally.started, 'run')}; ${tally.existing} existed already; refused ${count(tally.refused, noun)}.`;
  let lastLine = 0;
  let bar = new ProgressBar('Starting', total);
  const stoppedEarly = (): void => {
    bar.close();
    const hint = `Run the same input again to go on: a ${noun} that has a run starts no second one.`;
    if (lastLine > 0) tell(`Stopped with every ${noun} up to ${lastLine} handed in. The runs go on. ${hint}`);
  };
  onInterrupt(stoppedEarly);
  try {
    for await (const result of startLines(client, job, lines, options)) {
      lastLine = result.line;
      if ('error' in result) {
        tally.refused += 1;
        bar.advance(() =>
          json ? print(plainJson(result)) : tell(`${noun} ${result.line}: ${plain(result.error.message)}`),
        );
        continue;
      }
      tally[result.existing ? 'existing' : 'started'] += 1;
      if (wait) runs.push(result);
      const text = lineFor(noun, result, result.existing ? 'existed already' : 'started');
      bar.advance(wait ? undefined : () => print(json ? plainJson(result) : text));
    }
    bar.close();
    tell(summary());
    if (runs.length > 0) {
      tell(`Waiting until they end. To see which need a person: ${commandLine(['pending'], options)}`);
      bar = new ProgressBar('Ended', runs.length);
      process.exitCode = await awaitAll(runs, bar, noun, json);
    }
    if (tally.refused > 0) process.exitCode = EXIT.badInput;
  } catch (error) {
    stoppedEarly();
    throw error;
  }
}

export async function runLines(job: string, source: string, options: RunOptions): Promise<void> {
  const total = await countLines(source);
  await withClient(options, (client) =>
    runEach(client, job, { lines: inputLines(source), total, noun: 'line' }, options),
  );
}
