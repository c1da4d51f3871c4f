#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addAnswerCommand } from './cli/commands/answer.js';
import { addApproveCommand } from './cli/commands/approve.js';
import { addAuditCommand } from './cli/commands/audit.js';
import { addBacktestCommand } from './cli/commands/backtest.js';
import { addCancelCommand } from './cli/commands/cancel.js';
import { addDevCommand } from './cli/commands/dev.js';
import { addDoctorCommand } from './cli/commands/doctor.js';
import { addInboxCommand } from './cli/commands/inbox.js';
import { addInitCommand } from './cli/commands/init.js';
import { addKeyCommand } from './cli/commands/key.js';
import { addLimitsCommand } from './cli/commands/limits.js';
import { addMcpCommand } from './cli/commands/mcp.js';
import { addPendingCommand } from './cli/commands/pending.js';
import { addRejectCommand } from './cli/commands/reject.js';
import { addRunCommand } from './cli/commands/run.js';
import { addShowCommand } from './cli/commands/show.js';
import { addStatsCommand } from './cli/commands/stats.js';
import { addSteerCommand } from './cli/commands/steer.js';
import { addTokenCommand } from './cli/commands/token.js';
import { addWorkerCommand } from './cli/commands/worker.js';
import { EXIT } from './cli/exit-codes.js';
import { reportFault } from './cli/fault.js';
import { tell } from './cli/output/terminal.js';

const { version } = createRequire(import.meta.url)('countersign/package.json') as { version: string };

const program = new Command('countersign')
  .description('Let AI agents do things that matter: planned, checked, confirmed by a person and acted on once.')
  .version(version)
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .exitOverride()
  .configureOutput({ outputError: () => {} });

// Every start loads these modules, so each imports anything heavy inside its action, with `await import(…)`.
// An action throws a CountersignError for a fault, and sets `process.exitCode` for any other result but success.
program.commandsGroup('Start:');
addInitCommand(program);
addDevCommand(program);
addWorkerCommand(program);
addInboxCommand(program);
addMcpCommand(program);
addTokenCommand(program);
addKeyCommand(program);
program.commandsGroup('Runs:');
addRunCommand(program);
addShowCommand(program);
addCancelCommand(program);
program.commandsGroup('Answers:');
addPendingCommand(program);
addApproveCommand(program);
addRejectCommand(program);
addAnswerCommand(program);
program.commandsGroup('Oversight:');
addLimitsCommand(program);
addStatsCommand(program);
addSteerCommand(program);
addAuditCommand(program);
addBacktestCommand(program);
addDoctorCommand(program);
program.commandsGroup('Help:').helpCommand('help [command]', "list a command's options");

// The reader has what it wanted, as in `countersign pending | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit(EXIT.outputClosed);
  tell(`error: The output is not complete. ${error.message}`);
  process.exit(EXIT.unavailable);
});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFault(error, process.argv.includes('--json'));
}

// A job file, a policy or a codec may hold a pool or a timer, and Temporal's runtime polls for logs until a worker has
// come and gone. Each would keep the process alive, so it is ended once its output is written.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
