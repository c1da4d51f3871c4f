import { Readable } from 'node:stream';
import { describeByName, preparer } from '../../../client/runs/prepare.js';
import { ClientContext } from '../../../client/temporal/context.js';
import { explained } from '../../../client/temporal/faults.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { isFault } from '../fault.js';
import { nameOf, textOf } from '../input/read-text.js';
import { fieldName } from '../sheet/fields.js';
import { placeOf, readSheet, type Sheet } from '../sheet/sheet.js';
import { withClient } from '../with-client.js';
import { runEach } from './run-lines.js';
import { patiently, type RunOptions } from './start-lines.js';

/** The whole file is checked before any run starts, so it is held in memory. */
const MAX_MILLION_CHARACTERS = 16;
const CHECKED_AT_ONCE = 400;
const FAULTS_SHOWN = 20;

function refusal(source: string, faults: string[]): Error {
  const more = faults.length > FAULTS_SHOWN ? [`And ${faults.length - FAULTS_SHOWN} more.`] : [];
  const lines = [`Nothing was started from ${nameOf(source)}.`, ...faults.slice(0, FAULTS_SHOWN), ...more];
  return new CountersignError('invalid_input', lines.join('\n'));
}

async function wholeText(source: string): Promise<string> {
  let text = '';
  for await (const part of textOf(source)) {
    text += part;
    if (text.length > MAX_MILLION_CHARACTERS * 1e6)
      throw refusal(source, [`It has more than ${MAX_MILLION_CHARACTERS} million characters. Split it.`]);
  }
  return text;
}

/** Has a worker apply the job's own schema and key. Two rows with one key would silently be one run. */
async function checkRows(context: ClientContext, job: string, { inputs, columns }: Sheet): Promise<Sheet['faults']> {
  const prepare = preparer(context);
  const check = async ({ row, input }: Sheet['inputs'][number]) => {
    try {
      return { row, key: (await patiently(() => prepare(job, input))).key };
    } catch (error) {
      if (!isFault(error, 'invalid_input')) throw error;
      const why = (error as Error).message.replace(`The input of "${job}" is not valid. `, '');
      const named = why.split('; ').map((part) => `${part.split(': ')[0]}.`);
      const blamed = columns.filter(({ field }) => named.some((path) => path.startsWith(`${fieldName(field)}.`)));
      const [only] = blamed.length === 1 ? blamed : [];
      return { row, message: `${placeOf(blamed, row)}: ${only ? why.replace(`${fieldName(only.field)}: `, '') : why}` };
    }
  };
  const faults: Sheet['faults'] = [];
  const firstRows = new Map<string, number>();
  for await (const { row, key, message } of Readable.from(inputs).map(check, { concurrency: CHECKED_AT_ONCE })) {
    const first = firstRows.get(key);
    if (message) faults.push({ row, message });
    else if (first) faults.push({ row, message: `Row ${row} has the same key as row ${first}, so they are one run.` });
    else firstRows.set(key, row);
  }
  return faults;
}

/** Starts a run for each row, or none if any row has a fault. */
export async function runSheet(job: string, source: string, options: RunOptions): Promise<void> {
  const text = await wholeText(source);
  await withClient(options, async (client) => {
    const context = new ClientContext(client.temporal);
    const explain = (error: unknown): never => {
      throw explained(error);
    };
    const { inputSchema } = await patiently(() => describeByName(context, job)).catch(explain);
    const sheet = readSheet(text, inputSchema);
    const faults = [...sheet.faults, ...(await checkRows(context, job, sheet).catch(explain))];
    const messages = faults.sort((one, other) => one.row - other.row).map(({ message }) => message);
    if (messages.length > 0) throw refusal(source, messages);
    const lines = sheet.inputs.map(({ row, input }) => ({ line: row, text: JSON.stringify(input) }));
    await runEach(client, job, { lines, total: lines.length, noun: 'row' }, options);
  });
}
