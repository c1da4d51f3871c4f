import type { UnreadRun } from '../../../client/types.js';
import type { RunRecord } from '../../../workflows/core/protocol/record.js';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { isObject } from '../../../workflows/core/values/json.js';
import { currentRecord } from '../../../workflows/format-1/stored.js';
import { linesOf, nameOf } from './read-text.js';

/** An export spells out hidden characters, which can take six for one. */
export const LINE_CHARACTERS = 7 * BOUNDS.recordBytes;

const isListOfObjects = (list: unknown): boolean => Array.isArray(list) && list.every(isObject);

function runIn(text: string): RunRecord | UnreadRun | undefined {
  try {
    const run = JSON.parse(text);
    if (![run.runId, run.job, run.startedAt].every((field) => typeof field === 'string')) return undefined;
    if (Number.isNaN(Date.parse(run.startedAt))) return undefined;
    if (typeof run.unread === 'string') return run;
    return [run.rounds, run.requests, run.answers].every(isListOfObjects) ? currentRecord(run) : undefined;
  } catch {
    return undefined;
  }
}

/** The runs in a file that `audit` wrote as JSON Lines, one at a time. */
export async function* readExport(source: string): AsyncGenerator<RunRecord | UnreadRun> {
  for await (const { line, text } of linesOf(source, LINE_CHARACTERS)) {
    const run = runIn(text);
    if (!run) {
      const message = `Line ${line} of ${nameOf(source)} is not a run's record. Export with "countersign audit", not as CSV.`;
      throw new CountersignError('invalid_input', message);
    }
    yield run;
  }
}
