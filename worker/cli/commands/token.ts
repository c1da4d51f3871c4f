import { type Command, Option } from 'commander';
import { addCommonOptions, nonBlank } from '../options.js';

const MAKING = ['job', 'for', 'expires'];

const jobs = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(',').map(nonBlank)];

export function addTokenCommand(program: Command): void {
  const command = program
    .command('token')
    .description("make, list or revoke agents' tokens for HTTP and MCP")
    .argument('[agent]', 'the name under which its runs are recorded', nonBlank)
    .option('--job <name>', 'a job or guard that it may start; repeatable', jobs)
    .option('--for <person>', 'the one person whom it acts for, who then cannot approve its runs', nonBlank)
    .option('--expires <duration>', 'how long it lasts', '90 days')
    .option('--data <folder>', "dev's folder, whose secret serves without COUNTERSIGN_INBOX_SECRET", '.countersign')
    .addOption(new Option('--list', 'list the tokens that stand').conflicts([...MAKING, 'revoke']))
    .addOption(new Option('--revoke <id>', 'revoke a token, given its id or itself').conflicts(MAKING));
  addCommonOptions(command).action(async (agent, options) =>
    (await import('../serving/manage-tokens.js')).manageTokens(agent, options),
  );
}
