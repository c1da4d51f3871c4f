import type { Command } from 'commander';
import { addAnswerOptions } from '../answering/options.js';
import { addCommonOptions } from '../options.js';

export function addApproveCommand(program: Command): void {
  const command = addAnswerOptions(program.command('approve').description('approve a request'));
  addCommonOptions(command).action(async (id, options) =>
    (await import('../answering/send-answer.js')).sendAnswer(id, 'approve', options),
  );
}
