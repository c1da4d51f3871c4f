import type { Command } from 'commander';
import { plain, print } from '../output/terminal.js';

export function addInitCommand(program: Command): void {
  program
    .command('init')
    .description('write a working job and its test')
    .argument('[directory]', 'where to write them', '.')
    .action(async (directory: string) => {
      const { writeStarter } = await import('../set-up/starter.js');
      const { written, testCommand } = await writeStarter(directory);
      print(
        plain(`Wrote ${written.join(', ')} in ${directory === '.' ? 'this directory' : directory}. Next, there:`),
        `  npm install && ${testCommand}`,
        '  npx countersign dev job.ts',
        'and in another terminal:',
        `  npx countersign run refund '{"orderId":"O-17","amount":150}'`,
      );
    });
}
