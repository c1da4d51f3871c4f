import type { Command } from 'commander';
import type { SteerOptions } from '../../../client/types.js';
import { addCommonOptions, type CommonOptions, nonBlank, oneOf } from '../options.js';
import { plain, plainJson, print } from '../output/terminal.js';
import { withClient } from '../with-client.js';

async function steer(steering: SteerOptions, options: CommonOptions): Promise<void> {
  await withClient(options, async (client) => {
    const steered = await client.steer(steering);
    print(options.json ? plainJson(steered) : plain(steered.message));
  });
}

export function addSteerCommand(program: Command): void {
  const command = program
    .command('steer')
    .description('pin, disable or reset an agent')
    .argument('<job>', "a job's name", nonBlank)
    .argument('<change>', 'pin, unpin, disable, enable or reset', oneOf(['pin', 'unpin', 'disable', 'enable', 'reset']))
    .argument('<agent>', "an agent's name", nonBlank)
    .option('--task <name>', 'only in this task (default: every task that has the agent)', nonBlank);
  addCommonOptions(command).action((job, change, agent, options) =>
    steer({ job, change, agent, task: options.task }, options),
  );
}
