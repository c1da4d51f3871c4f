import { type Command, Option } from 'commander';
import { DECISION_NAMES } from '../../../workflows/core/approval/answer.js';
import { BOUNDS } from '../../../workflows/core/values/bounds.js';
import { addAnswerOptions } from '../answering/options.js';
import { addCommonOptions, oneOf, repeated, wholeNumber } from '../options.js';

export function addAnswerCommand(program: Command): void {
  const command = addAnswerOptions(program.command('answer'))
    .description('edit, send back, comment, or settle a case')
    .argument('<decision>', DECISION_NAMES.join(', ').replaceAll('_', '-'), oneOf(DECISION_NAMES))
    .option('--set <field=value>', 'with edit: change one field; can be repeated', repeated)
    .addOption(new Option('--draft <json>', 'with edit: the whole draft, as JSON text, a file or -').conflicts('set'))
    .option('--rounds <number>', 'with send-back: how many more rounds (default: 1)', wholeNumber(1, BOUNDS.revisions))
    .option('--drop-edits', 'with send-back: let the agents change the fields that people have edited');
  addCommonOptions(command).action(async (id, decision, options) =>
    (await import('../answering/send-answer.js')).sendAnswer(id, decision, options),
  );
}
