import { z } from 'zod';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { invalid } from './checking.js';
import type { Steps } from './job-options.js';
import { named, options, readOptions } from './read-options.js';
import { buildTask, isTask, POOL_OPTIONS, type Task } from './task.js';

const FINDINGS_KEYS = ['input', 'evidence', 'criteria'];
const Planner = options(POOL_OPTIONS);
const Reviewer = options({ criteria: named(z.string('text'), { most: BOUNDS.checks }), ...POOL_OPTIONS });

/** The steps in their declared order, but each after what it needs and the draft last. */
export function orderSteps(steps: Steps): Task[] {
  const byName = new Map<string, Task>();
  for (const [key, step] of Object.entries(steps)) {
    if (FINDINGS_KEYS.includes(key))
      invalid(`steps.${key} would hide the "${key}" that a review gets. Choose another key.`);
    if (step.optionalOf) invalid(`steps.${key} must be the step itself. optional() belongs in a task's needs.`);
    if (byName.has(step.name)) invalid(`Two steps are named "${step.name}".`);
    byName.set(step.name, step);
  }
  const { draft } = steps;
  if (!draft) invalid('steps needs the key "draft", for the task that writes the draft.');
  if (draft.spec.source) invalid('steps.draft must be a task, not a source.');

  const ordered = new Set<Task>();
  const add = (step: Task): void => {
    if (ordered.has(step)) return;
    for (const need of Object.values(step.needs).map((one) => one.optionalOf ?? one)) {
      if (byName.get(need.name) !== need) invalid(`"${step.name}" needs "${need.name}", which is not among the steps.`);
      if (need === draft) invalid(`"${step.name}" needs the draft, but the draft is the last step.`);
      add(need);
    }
    ordered.add(step);
  };
  for (const step of byName.values()) if (step !== draft) add(step);
  add(draft);
  return [...ordered];
}

export function plannerTask(planner: unknown, input: z.ZodType, steps: Task[]): Task {
  const given = { steps: steps.map(({ name, description, spec }) => ({ name, description, needs: spec.needs })) };
  const output = z.object({ steps: z.array(z.string()) });
  if (isTask(planner)) return { ...planner, needs: {}, given, output, spec: { ...planner.spec, needs: [] } };
  const description =
    'Choose which of the declared steps to run for this input. List their names in order, each after the steps ' +
    `that it needs, and end with "${steps.at(-1)?.name}".`;
  const pool = readOptions('plan', Planner, planner);
  return buildTask({ ...pool, name: 'plan', description, input, output, given, needs: {} }, { source: false });
}

export function reviewerTask(reviewer: unknown, input: z.ZodType, steps: Steps): Task {
  const { criteria, ...pool } = readOptions('review.reviewer', Reviewer, reviewer);
  const names = Object.keys(criteria);
  const verdicts = z
    .array(z.object({ criterion: z.enum(names), passed: z.boolean(), reason: z.string() }))
    .refine(
      (given) =>
        given.length === names.length && new Set(given.map(({ criterion }) => criterion)).size === names.length,
      `Each criterion needs exactly one verdict: ${names.join(', ')}`,
    );
  const description = 'Judge the draft by each criterion, against the other facts. Give exactly one verdict for each.';
  const fixed = {
    name: 'review',
    description,
    input,
    output: z.object({ verdicts }),
    needs: steps,
    given: { criteria },
  };
  return buildTask({ ...pool, ...fixed }, { source: false });
}
