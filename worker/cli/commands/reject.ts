import type { Command } from 'commander';
import { addAnswerOptions } from '../answering/options.js';
import { addCommonOptions } from '../options.js';

export function addRejectCommand(program: Command): void {
  const command = addAnswerOptions(program.command('reject').description('reject a request'));
  addCommonOptions(command).action(async (id, options) =>
    (await import('../answering/send-answer.js')).sendAnswer(id, 'reject', options),
  );
}
