// Reads recorded attempts as { work, type, agent, success, seconds, cost }, from CSV or from exported runs.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'csv-parse/sync';

export class BadInput extends Error {}

const COLUMNS = ['task_id', 'task_type', 'agent', 'success'];
const YES = /^(1|1[.,]0+|true|yes|y)$/i;
const NO = /^(0|0[.,]0+|false|no|n)$/i;

/** Spreadsheets and PowerShell save UTF-16. The decoder drops the byte order mark. */
function readText(file) {
  const bytes = readFileSync(file);
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

function amountOf(text, column, delimiter) {
  if (!text) return undefined;
  // A file that is not separated by commas may use them as decimal marks.
  const amount = Number(delimiter === ',' ? text : text.replace(',', '.'));
  if (!Number.isFinite(amount) || amount < 0) throw new BadInput(`${column} is "${text}", not a number from 0 up`);
  return amount;
}

function attemptOfRow(row, delimiter) {
  const empty = COLUMNS.find((column) => !row[column]);
  if (empty) throw new BadInput(`${empty} is empty`);
  if (!YES.test(row.success) && !NO.test(row.success)) throw new BadInput(`success is "${row.success}", not 1 or 0`);
  return {
    work: row.task_id,
    type: row.task_type,
    agent: row.agent,
    success: YES.test(row.success),
    seconds: amountOf(row.seconds, 'seconds', delimiter),
    cost: amountOf(row.cost, 'cost', delimiter),
  };
}

function columnsOf(header) {
  const columns = header.map((name) => name.toLowerCase().replace(/[ -]/g, '_'));
  const missing = COLUMNS.filter((column) => !columns.includes(column));
  if (missing.length > 0) throw new BadInput(`the first row lacks the columns ${missing.join(', ')}`);
  return columns;
}

function at(place, read) {
  try {
    return read();
  } catch (error) {
    throw new BadInput(`${place}: ${error.message}`);
  }
}

function attemptsOfCsv(text) {
  const delimiter = /[,;\t]/.exec(text)?.[0] ?? ',';
  const rows = parse(text, {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    columns: columnsOf,
    info: true,
    trim: true,
    relax_column_count_less: true,
    skip_empty_lines: true,
    skip_records_with_empty_values: true,
  });
  return rows.map(({ record, info }) => at(`line ${info.lines}`, () => attemptOfRow(record, delimiter)));
}

/** As in the product, a result is wrong if the review faulted it, or a person edited the draft or sent it back. */
function attemptsOfRun(run) {
  if (run?.unread) return [];
  if (!Array.isArray(run?.rounds)) throw new BadInput('this is not a run from `countersign audit`');
  return run.rounds.flatMap(({ round, plan, tasks, problems }) => {
    const overruled = run.requests?.some((asked) => asked.round === round && /^(edit|send_back)$/.test(asked.decision));
    const isBeyondAgents = problems.some(({ unfixable }) => unfixable);
    return tasks.flatMap(({ task, attempts }) => {
      const faulted = problems.some(({ step }) => step === task) || (overruled && task === plan.at(-1));
      return attempts
        .filter(({ result }) => !['invalid_input', 'unknown'].includes(result))
        .filter(({ result }) => !(result === 'success' && faulted && isBeyondAgents))
        .map(({ agent, result, durationMs, cost }) => ({
          work: run.runId,
          type: `${run.job}/${task}`,
          agent,
          success: result === 'success' && !faulted,
          seconds: durationMs === undefined ? undefined : durationMs / 1000,
          cost,
        }));
    });
  });
}

function attemptsOfRuns(text) {
  return text
    .split(/\r\n?|\n/)
    .flatMap((line, i) => (line.trim() ? at(`line ${i + 1}`, () => attemptsOfRun(JSON.parse(line))) : []));
}

/** One set of attempts for each file at the path, which is a folder or a file. */
export function readOutcomes(path) {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new BadInput(`${path} does not exist.`);
  const names = found.isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path];
  const files = names.filter((name) => /\.(csv|tsv|jsonl|ndjson)$/i.test(name) && !basename(name).startsWith('.'));
  if (files.length === 0) throw new BadInput(`There is no .csv or .jsonl file at ${path}.`);
  return files.sort().map((file) => ({
    name: basename(file),
    attempts: at(file, () => (/sv$/i.test(file) ? attemptsOfCsv : attemptsOfRuns)(readText(file))),
  }));
}
