/** How several actions, and the choices after one has stopped, are put to people in every channel. */

import { describeTurn } from '../acting/procedure.js';
import type { Decision, ProcedureAction, RequestRecord } from '../protocol/record.js';
import type { Tone } from './wording.js';

export const ACTION_STATES: Record<ProcedureAction['status'], { name: string; tone: Tone }> = {
  pending: { name: 'not started', tone: 'plain' },
  started: { name: 'under way', tone: 'info' },
  done: { name: 'done', tone: 'good' },
  not_done: { name: 'not done', tone: 'bad' },
  unknown: { name: 'outcome unknown', tone: 'bad' },
  skipped: { name: 'skipped', tone: 'warn' },
  undone: { name: 'undone', tone: 'warn' },
};

export function remarkOn({ status, undoable, skippedBy, keptBy, note }: ProcedureAction): string | undefined {
  if (status === 'skipped') return `by ${skippedBy}: ${note}`;
  if (keptBy && status === 'done') return `its undo was skipped by ${keptBy}: ${note}`;
  return undoable ? undefined : 'cannot be undone';
}

/** One line for each action. Until one has started, their states say nothing. */
export function actionLines(actions: ProcedureAction[] = []): string[] {
  const haveBegun = actions.some(({ status }) => status !== 'pending');
  return actions.map((action, index) => {
    const remark = remarkOn(action);
    const state = haveBegun ? `: ${ACTION_STATES[action.status].name}` : '';
    return `${index + 1}. ${action.name}${state}${remark ? ` (${remark})` : ''}`;
  });
}

/** What each answer to a `stopped` request would do. */
export function effectsOf(
  { kind, action }: RequestRecord,
  actions: ProcedureAction[] = [],
): Partial<Record<Decision, string>> {
  if (kind !== 'stopped') return {};
  const names = (some: ProcedureAction[]): string[] => some.map(({ name }) => name);
  const standing = actions.filter(({ status }) => status === 'done');
  const lasting = standing.filter(({ undoable, keptBy }) => !undoable || keptBy);
  const undoing = standing.filter((one) => !lasting.includes(one)).toReversed();
  const stillStands = (some: ProcedureAction[]): string =>
    some.length > 0 ? `What stays done: ${names(some).join(', ')}.` : 'Nothing stays done.';
  return {
    retry: action && `Calls ${describeTurn(action)}, and then the rest.`,
    skip: action && `Leaves out ${describeTurn(action)}, and goes on with the rest.`,
    undo: `Undoes ${names(undoing).join(', then ')}. ${stillStands(lasting)}`,
    reject: `Ends the run here. ${stillStands(standing)}`,
    release: 'Lets other runs act, although these actions are not over.',
  };
}
