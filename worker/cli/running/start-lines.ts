import { Readable } from 'node:stream';
import { SilentWorker } from '../../../client/temporal/faults.js';
import type { Countersign, StartedRun, StartOptions } from '../../../client/types.js';
import { type Fault, faultOf } from '../fault.js';
import { parseJson } from '../input/parse-json.js';
import type { Line } from '../input/read-text.js';
import type { CommonOptions } from '../options.js';

const STARTED_AT_ONCE = 64;
/** Each waits 15 s for a worker to check the input. */
const MAX_TRIES = 12;
/** Any other fault would meet every line alike, so it stops the command. */
const LINE_FAULTS = ['invalid_input', 'key_conflict', 'restart_refused'];

export interface RunOptions extends CommonOptions, StartOptions {
  wait: boolean;
  lines?: boolean;
}

export interface Started extends StartedRun {
  line: number;
}

interface Refused {
  line: number;
  error: Omit<Fault, 'exitCode'>;
}

/** A busy worker's slow check is no reason to give up on a whole file. */
export async function patiently<Result>(ask: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await ask();
    } catch (error) {
      if (!(error instanceof SilentWorker) || tries === MAX_TRIES) throw error;
    }
  }
}

/** Starts a run for each line, and reports in the lines' order. */
export function startLines(
  client: Pick<Countersign, 'start'>,
  job: string,
  lines: Iterable<Line> | AsyncIterable<Line>,
  { requester, restart }: StartOptions,
): AsyncIterable<Started | Refused> {
  const start = async ({ line, text }: Line): Promise<Started | Refused> => {
    const parsed = parseJson(text);
    if ('error' in parsed) return { line, error: { code: 'invalid_input', message: `It is ${parsed.error}.` } };
    try {
      return { line, ...(await patiently(() => client.start(job, parsed.value, { requester, restart }))) };
    } catch (error) {
      const { code, message } = faultOf(error);
      if (LINE_FAULTS.includes(code)) return { line, error: { code, message } };
      throw error;
    }
  };
  return Readable.from(lines).map(start, { concurrency: STARTED_AT_ONCE });
}
