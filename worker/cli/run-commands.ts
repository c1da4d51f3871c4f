/** What the commands take. Each loads its code when it runs, which keeps `--help` and the small commands quick. */

import { type Command, Option } from 'commander';
import { DECISION_NAMES } from '../../workflows/core/approval/answer.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import type { LoadJobs } from './commands/run.js';
import { addCommonOptions, moment, nonBlank, oneOf, repeated, wholeNumber } from './options.js';
import { exitOnceWritten } from './output/terminal.js';

const RUN_ID = "a run's id, or the id of one of its requests";

const groups = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  nonBlank(text.replace(/^\s*group\s*:/i, '')),
];

export function addRunCommands(program: Command, loadJobs: LoadJobs): void {
  const run = program
    .command('run')
    .description('start a run, or one for each line of a file')
    .argument('<job>', "a job's name, or a job file that holds one job", nonBlank)
    .argument('<input>', 'JSON text, a JSON or JSON Lines file, or - for standard input', nonBlank)
    .option('--requester <name>', 'who asks for this; they cannot approve it', nonBlank)
    .option('--key <key>', 'replace the key that the job derives from the input', nonBlank)
    .option('--restart', 'run a key again whose action certainly did not happen')
    .option('--lines', 'read one input from each line, as for .jsonl and .ndjson')
    .option('--no-wait', 'return once the run has started')
    .action(async (job, input, options) => {
      await (await import('./commands/run.js')).run(job, input, options, loadJobs);
      exitOnceWritten();
    });
  const show = program
    .command('show')
    .description("tell a run's story")
    .argument('<id>', RUN_ID, nonBlank)
    .option('--follow', 'keep printing until the run is over')
    .action(async (id, options) => (await import('./commands/show.js')).show(id, options));
  const cancel = program
    .command('cancel')
    .description('stop a run whose action has not started')
    .argument('<id>', RUN_ID, nonBlank)
    .option('--as <name>', 'who cancels (default: your system user)', nonBlank)
    .action(async (id, options) => (await import('./commands/cancel.js')).cancel(id, options));
  [run, show, cancel].forEach(addCommonOptions);
}

export function addAnswerCommands(program: Command): void {
  const pending = program
    .command('pending')
    .description('list what waits for people')
    .option('--job <name>', 'only of this job', nonBlank)
    .option('--kind <kind>', 'only confirmation, case or outcome', oneOf(['confirmation', 'case', 'outcome']))
    .option('--as <name>', 'only what this person may answer or asked for', nonBlank)
    .option('--group <name>', 'a group of that person; can be repeated', groups)
    .action(async (options) => (await import('./commands/pending.js')).pending(options));
  const answering = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .argument('<request>', "the request's id, as pending lists it", nonBlank)
      .option('--note <text>', 'a reason, a comment, or a note to the agents')
      .option('--as <name>', 'who answers (default: your system user)', nonBlank)
      .option('--group <name>', 'a group that you are in; can be repeated', groups)
      .option('--run <id>', "the request's run, which saves looking it up", nonBlank);
  const shortcuts = (['approve', 'reject'] as const).map((decision) =>
    answering(decision, `${decision} a request`).action(async (id, options) =>
      (await import('./commands/answer.js')).answer(id, decision, options),
    ),
  );
  const answer = answering('answer', 'edit, send back, comment, or settle a case')
    .argument('<decision>', DECISION_NAMES.join(', ').replaceAll('_', '-'), oneOf(DECISION_NAMES))
    .option('--set <field=value>', 'with edit: change one field; can be repeated', repeated)
    .addOption(new Option('--draft <json>', 'with edit: the whole draft, as JSON text, a file or -').conflicts('set'))
    .option('--rounds <number>', 'with send-back: how many more rounds (default: 1)', wholeNumber(1, BOUNDS.revisions))
    .action(async (id, decision, options) => (await import('./commands/answer.js')).answer(id, decision, options));
  [pending, ...shortcuts, answer].forEach(addCommonOptions);
}

export function addOversightCommands(program: Command): void {
  const stats = program
    .command('stats')
    .description('show how well each agent does')
    .argument('[job]', "a job's name (default: every job)", nonBlank)
    .action(async (job, options) => (await import('./commands/stats.js')).stats(job, options));
  const steer = program
    .command('steer')
    .description('pin, disable or reset an agent')
    .argument('<job>', "a job's name", nonBlank)
    .argument('<change>', 'pin, unpin, disable, enable or reset', oneOf(['pin', 'unpin', 'disable', 'enable', 'reset']))
    .argument('<agent>', "an agent's name", nonBlank)
    .option('--task <name>', 'only in this task (default: every task that has the agent)', nonBlank)
    .action(async (job, change, agent, options) =>
      (await import('./commands/stats.js')).steer({ job, change, agent, task: options.task }, options),
    );
  const audit = program
    .command('audit')
    .description('export the records of runs')
    .argument('[id]', `${RUN_ID} (default: every run)`, nonBlank)
    .option('--job <name>', 'only of this job', nonBlank)
    .option('--from <date>', 'runs that started on or after this day (UTC) or time', moment('start'))
    .option('--to <date>', 'runs that started up to the end of this day (UTC), or before this time', moment('end'))
    .addOption(
      new Option('--format <format>', 'jsonl (the default) or csv')
        .argParser(oneOf(['jsonl', 'csv']))
        .conflicts('json'),
    )
    .action(async (id, options) => (await import('./commands/audit.js')).audit(id, options));
  [stats, steer, audit].forEach(addCommonOptions);
}
