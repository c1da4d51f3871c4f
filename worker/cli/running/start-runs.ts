import { existsSync } from 'node:fs';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { badOption, isFault } from '../fault.js';
import { readJson } from '../input/read-json.js';
import { paint, plain, plainJson, print, tell } from '../output/terminal.js';
import { commandLine } from '../output/wording.js';
import { withClient } from '../with-client.js';
import { follow } from './follow.js';
import { runLines } from './run-lines.js';
import type { RunOptions } from './start-lines.js';

async function jobNameOf(argument: string): Promise<string> {
  if (/^\s*[{[]|\.(jsonl?|ndjson|[ct]sv)$/i.test(argument)) {
    throw badOption("The job's name comes first, then its input: run JOB INPUT.");
  }
  if (!/\.[cm]?[jt]s$/i.test(argument) && !(argument.includes('/') && existsSync(argument))) return argument;
  const { loadJobs } = await import('../../serving/load-jobs.js');
  const names = (await loadJobs(argument)).map(({ name }) => name);
  if (names.length === 1 && names[0]) return names[0];
  throw badOption(`${argument} holds the jobs ${names.join(', ')}. Name one of them.`);
}

/** Starts one run and follows it, or one for each line or row of the input. */
export async function startRuns(jobOrFile: string, source: string, options: RunOptions): Promise<void> {
  const job = await jobNameOf(jobOrFile);
  if (/\.(xls[xmb]?|ods|numbers)$/i.test(source)) throw badOption('Save the sheet as "CSV UTF-8", and give that file.');
  const isSheet = /\.[ct]sv$/i.test(source);
  if (isSheet || options.lines || /\.(jsonl|ndjson)$/i.test(source)) {
    if (options.key !== undefined) throw badOption('--key names one run, so it cannot go with JSON Lines or CSV.');
    return (isSheet ? (await import('./run-sheet.js')).runSheet : runLines)(job, source, options);
  }

  const input = await readJson(source, ' If each line is an input, add --lines.');
  const { requester, key, restart, json, wait } = options;
  await withClient(options, async (client) => {
    const { runId, existing } = await client.start(job, input, { requester, key, restart }).catch((error: Error) => {
      if (!Array.isArray(input) || !isFault(error, 'invalid_input')) throw error;
      throw new CountersignError(
        'invalid_input',
        `${error.message}\nTo start a run for each item of a list, give JSON Lines.`,
      );
    });
    const name = paint('bold', plain(runId));
    (json ? tell : print)(
      existing ? `This key already has the run ${name}, so nothing new was started.` : `Started ${name}`,
    );
    if (wait) await follow(client, runId, options);
    else if (json) print(plainJson({ runId, existing }));
    else print(`To follow it: ${commandLine(['show', runId, '--follow'], options)}`);
  });
}
