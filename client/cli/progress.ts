import type { Decision, RequestRecord, RunRecord } from '../../workflows/core/record.js';
import type { ServerOptions } from './options.js';
import { storyOf } from './story.js';
import { commandLine } from './wording.js';

const ARGUMENTS: Partial<Record<Decision, string[]>> = {
  edit: ['--set', 'FIELD=VALUE'],
  send_back: ['--note', 'TEXT'],
  override: ['--note', 'TEXT'],
};

/** The commands that decide a request. A confirmation gets the two usual ones. */
export function commandsFor({ id, kind, allowed }: RequestRecord, server: ServerOptions): string[] {
  return allowed.flatMap((decision) => {
    if (decision === 'approve' || decision === 'reject') return [commandLine([decision, id], server)];
    if (decision === 'comment' || kind === 'confirmation') return [];
    return [commandLine(['answer', id, decision.replace('_', '-'), ...(ARGUMENTS[decision] ?? [])], server)];
  });
}

export const openRequestsOf = (record: RunRecord): RequestRecord[] =>
  record.requests.filter(({ status }) => status === 'open');

/**
 * Returns a function that takes one run's successive records and gives the lines that are new each time.
 * With `answerOn`, a new request is followed by the commands that answer it on that server.
 */
export function createProgress({ answerOn }: { answerOn?: ServerOptions } = {}): (record: RunRecord) => string[] {
  const told = new Set<string>();
  return (record) => {
    const hints = answerOn
      ? openRequestsOf(record).map((request) => ({
          key: `${request.id} commands`,
          lines: ['  To answer:', ...commandsFor(request, answerOn).map((command) => `    ${command}`)],
        }))
      : [];
    const fresh = [...storyOf(record), ...hints].filter(({ key }) => !told.has(key));
    for (const { key } of fresh) told.add(key);
    return fresh.flatMap(({ lines }) => lines);
  };
}
