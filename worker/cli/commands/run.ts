import { existsSync } from 'node:fs';
import type { StartOptions } from '../../../client/types.js';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { badOption, isFault } from '../fault.js';
import { readJson } from '../input/read-json.js';
import type { CommonOptions } from '../options.js';
import { paint, plain, plainJson, print, tell } from '../output/terminal.js';
import { commandLine } from '../output/wording.js';
import { follow } from '../running/follow.js';
import { runLines } from '../running/run-lines.js';
import { withClient } from '../with-client.js';

export interface RunOptions extends CommonOptions, StartOptions {
  wait: boolean;
  lines?: boolean;
}

export type LoadJobs = (file: string) => Promise<{ name: string }[]>;

async function jobNameOf(argument: string, loadJobs: LoadJobs): Promise<string> {
  if (/^\s*[{[]|\.(jsonl?|ndjson)$/i.test(argument)) {
    throw badOption("The job's name comes first, then its input: run JOB INPUT.");
  }
  if (!/\.[cm]?[jt]s$/i.test(argument) && !(argument.includes('/') && existsSync(argument))) return argument;
  const names = (await loadJobs(argument)).map(({ name }) => name);
  if (names.length === 1 && names[0]) return names[0];
  throw badOption(`${argument} holds the jobs ${names.join(', ')}. Name one of them.`);
}

export async function run(jobOrFile: string, source: string, options: RunOptions, loadJobs: LoadJobs): Promise<void> {
  const job = await jobNameOf(jobOrFile, loadJobs);
  if (options.lines || /\.(jsonl|ndjson)$/i.test(source)) return runLines(job, source, options);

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
