import type { Command } from 'commander';
import { EXIT } from '../exit-codes.js';
import { addCommonOptions, type CommonOptions } from '../options.js';
import { paint, plain, plainJson, print } from '../output/terminal.js';
import type { Finding } from '../set-up/finding.js';

type DoctorOptions = CommonOptions & { repair?: boolean };

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

function describe({ check, status, message }: Finding): string[] {
  const [first, ...rest] = message.split('\n').map(plain);
  return [`${paint(COLOURS[status], status.padEnd(5))} ${check}: ${first}`, ...rest.map((line) => `      ${line}`)];
}

export function addDoctorCommand(program: Command): void {
  const command = program
    .command('doctor')
    .description('check the connection, the search attributes, the retention, the workers, their keys and the runs')
    .argument('[jobs...]', 'names of jobs that must have a worker, beside those that have run here')
    .option('--repair', 'where a search attribute has more than one column, remove the spare ones');
  addCommonOptions(command).action(async (jobs: string[], { json, repair, ...server }: DoctorOptions) => {
    const findings = await (await import('../set-up/doctor.js')).examine(server, jobs, repair);
    print(...(json ? [plainJson(findings)] : findings.flatMap(describe)));
    if (findings.some(({ status }) => status === 'fail')) process.exitCode = EXIT.unavailable;
  });
}
