import { readPolicy } from '../../workflows/core/approval/policy.js';
import type { CheckCall, Checked } from '../../workflows/core/protocol/activities.js';
import type { Problem } from '../../workflows/core/protocol/record.js';
import type { Ruling } from '../../workflows/core/protocol/spec.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { type Json, shorten } from '../../workflows/core/values/json.js';
import { quoted } from '../../workflows/core/values/options.js';
import type { Job } from '../definitions/job.js';
import { parseInput } from '../definitions/job-input.js';
import type { Check } from '../definitions/job-options.js';
import { parseDuration } from '../definitions/read-options.js';
import { changed } from '../definitions/registry.js';
import { messageOf } from '../secrets.js';
import { callPure, NoAnswer } from './call-pure.js';

type Findings = Record<string, unknown>;

class MissingStep extends Error {
  readonly step: string;

  constructor(step: string) {
    super(`It needs the step "${step}", which has not run.`);
    this.step = step;
  }
}

export async function inputOf(job: Job, stored: Json): Promise<Json> {
  try {
    return await parseInput(job.name, job.input, stored);
  } catch (error) {
    return changed(`The job's input schema has changed. ${messageOf(error)}`);
  }
}

/** A check that changed a fact or the draft would have passed something other than what is acted on. */
function frozen<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) for (const part of Object.values(Object.freeze(value))) frozen(part);
  return value;
}

/** Reading a step that did not run throws: as `undefined` it would let a check pass by accident. */
export async function findingsOf(job: Job, { input, facts, evidence, draft }: CheckCall): Promise<Findings> {
  const shared = frozen({ input: await inputOf(job, input), evidence });
  const steps = Object.entries(job.steps).map(([key, step]): [string, PropertyDescriptor] => {
    const name = step === job.steps.draft ? draft : step.name;
    const get = (): unknown => {
      if (Object.hasOwn(facts, name)) return facts[name];
      throw new MissingStep(name);
    };
    return [key, { get, enumerable: Object.hasOwn(facts, name) }];
  });
  frozen(facts);
  return Object.defineProperties({ ...shared }, Object.fromEntries(steps));
}

function crashOf(job: Job, { steps }: CheckCall, name: string, error: unknown): Problem {
  if (!(error instanceof MissingStep)) {
    return {
      code: 'review_failed',
      message: `The check "${name}" failed to run. ${messageOf(error)}`,
      unfixable: true,
    };
  }
  if (!steps.includes(error.step)) {
    const message = `The check "${name}" needs the step "${error.step}", which the job did not have when this run began.`;
    return { code: 'job_changed', message, unfixable: true };
  }
  const { planner } = job.spec.review;
  const message = `The check "${name}" needs the step "${error.step}", which has not run.`;
  return { code: 'step_missing', message, step: typeof planner === 'object' ? planner.name : undefined };
}

function problemFrom(job: Job, code: string, check: Check<Findings>, said: unknown): Problem | undefined {
  if (said === false) return undefined;
  if (said !== true && (typeof said !== 'string' || said === '')) {
    throw new Error(`It must return true, false or a message, not ${quoted(said)}.`);
  }
  const message = said === true ? `The draft failed the check ${code}.` : shorten(said as string, 500);
  return { code, message, step: job.steps[check.step ?? 'draft']?.name, unfixable: check.unfixable || undefined };
}

async function rule({ confirm, spec }: Job, findings: Findings, startedAt: number): Promise<Ruling | undefined> {
  if (!confirm) return undefined;
  let part = 'confirm.ask';
  try {
    const question: unknown = await callPure(() => confirm.ask(findings), startedAt);
    if (typeof question !== 'string' || !question.trim())
      throw new Error(`It must return text, not ${quoted(question)}.`);
    part = 'confirm.policy';
    const said = await callPure(() => (confirm.policy ? confirm.policy(findings) : {}), startedAt);
    const policy = readPolicy(said, spec, parseDuration);
    return { question: shorten(question, BOUNDS.textLength), ...policy };
  } catch (error) {
    return { fault: `The job's ${part} failed. ${messageOf(error)}` };
  }
}

/** Runs every check, and for a draft that could go to confirmation the question and the policy too. */
export async function checkDraft(job: Job, call: CheckCall): Promise<Checked> {
  const startedAt = performance.now();
  const findings = await findingsOf(job, call);
  const checked: Checked = { passed: [], problems: [] };
  for (const [name, check] of job.checks) {
    try {
      const problem = problemFrom(job, name, check, await callPure(() => check.when(findings), startedAt));
      if (problem) checked.problems.push(problem);
      else checked.passed.push(name);
    } catch (error) {
      checked.problems.push(crashOf(job, call, name, error));
      // The checks after it would have no time left, and be blamed for that.
      if (error instanceof NoAnswer) return checked;
    }
  }
  const confirmable = checked.problems.every(({ code }) => job.spec.cases.overridable.includes(code));
  return { ...checked, ruling: confirmable ? await rule(job, findings, startedAt) : undefined };
}
