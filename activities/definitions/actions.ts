/** A job's `action` or `actions`, as they are checked and kept. */

import { z } from 'zod';
import type { Turn } from '../../workflows/core/acting/procedure.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import type { Action } from './agent.js';
import { invalid } from './checking.js';
import type { ActionSettings } from './job-options.js';
import { callable, Flag, named, options, Timeout } from './read-options.js';

export interface JobAction extends Pick<ActionSettings<unknown>, 'run' | 'lookup'> {
  /** Absent where the job has only `action`. */
  name?: string;
  idempotent: boolean;
  timeoutMs: number;
  undo?: JobAction;
}

const SETTINGS = {
  run: callable<Action>(),
  idempotent: Flag.default(false),
  timeout: Timeout.prefault('5 minutes'),
  lookup: callable<ActionSettings<unknown>['lookup']>().optional(),
};

const Undo = z.preprocess((undo) => (typeof undo === 'function' ? { run: undo } : undo), options(SETTINGS));

export const ACTION_OPTIONS = {
  action: options(SETTINGS).optional(),
  actions: named(options({ ...SETTINGS, undo: Undo.optional() }), { most: BOUNDS.actions }).optional(),
};

const kept = ({ timeout: timeoutMs, ...settings }: z.output<typeof Undo>): JobAction => ({ ...settings, timeoutMs });

export function readActions({ action, actions }: z.output<z.ZodObject<typeof ACTION_OPTIONS>>): JobAction[] {
  if (action && actions) invalid('Give either action or actions.');
  if (action) return [kept(action)];
  return Object.entries(actions ?? {}).map(([name, { undo, ...own }]) => ({
    ...kept(own),
    name,
    undo: undo && kept(undo),
  }));
}

/** Without a turn, the first. */
export function actionOf({ actions }: { actions: JobAction[] }, turn: Partial<Turn> = {}): JobAction | undefined {
  const action = turn.name === undefined ? actions[0] : actions.find(({ name }) => name === turn.name);
  return turn.undo ? action?.undo : action;
}
