import type { Decision, RequestRecord, RunRecord } from '../../../workflows/core/protocol/record.js';
import { effectsOf } from '../../../workflows/core/record/procedure-wording.js';
import type { ServerOptions } from '../options.js';
import { paint, plain } from './terminal.js';
import { commandLine } from './wording.js';

const ARGUMENTS: Partial<Record<Decision, string[]>> = {
  comment: ['--note', 'TEXT'],
  edit: ['--set', 'FIELD=VALUE'],
  send_back: ['--note', 'TEXT'],
  override: ['--note', 'TEXT'],
  skip: ['--note', 'TEXT'],
};

/** The commands that give these answers to a request. */
export function commandsFor(id: string, decisions: Decision[], server: ServerOptions): string[] {
  return decisions.map((decision) =>
    decision === 'approve' || decision === 'reject'
      ? commandLine([decision, id], server)
      : commandLine(['answer', id, decision.replace('_', '-'), ...(ARGUMENTS[decision] ?? [])], server),
  );
}

/** The same, each with what it does where its name does not say. */
export function waysToAnswer(
  request: RequestRecord,
  decisions: Decision[],
  { actions }: RunRecord,
  server: ServerOptions,
): string[] {
  const effects = effectsOf(request, actions);
  return decisions.flatMap((decision) => {
    const effect = effects[decision];
    return [...commandsFor(request.id, [decision], server), ...(effect ? [paint('dim', `  ${plain(effect)}`)] : [])];
  });
}
