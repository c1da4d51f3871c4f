/** What people can do to a draft, in a confirmation and in a case alike. */

import type { Asking } from '../approval/ask.js';
import { callLocal, problemOf } from '../call-activity.js';
import type { ReadAnswer } from '../core/approval/answer.js';
import { describeFields } from '../core/approval/judge.js';
import { confirmationStatus } from '../core/approval/request.js';
import { approvalsNeeded, stagesOf } from '../core/approval/stages.js';
import type { Checked } from '../core/protocol/activities.js';
import type { Decision, FieldError, RequestRecord, Verdict } from '../core/protocol/record.js';
import { checkInWords, nameOfPath } from '../core/record/field-names.js';
import { type Fact, type Facts, factOf } from '../core/review/facts.js';
import { checkCall } from '../core/review/round.js';
import { BOUNDS } from '../core/values/bounds.js';
import { changesBetween, mergeChanges } from '../core/values/changes.js';
import type { Json } from '../core/values/json.js';
import { look } from './attempt.js';
import { factsOfCall } from './guard.js';
import { adopt, askPeople, budgetLeft, end, nextRound, type Phase, type Run } from './run.js';

type Edit = Checked & { fact: Fact; facts?: Facts };

const REVISIONS: Decision[] = ['edit', 'send_back', 'retry'];

function invalidEdit(fields: FieldError[]): Verdict {
  const named = fields.map(({ path, message }) => ({
    path: nameOfPath(path),
    message: path ? message : checkInWords(message),
  }));
  return {
    status: 'refused',
    reason: 'invalid_edit',
    message: `The edit was not accepted. ${describeFields(named)}`,
    fields,
  };
}

async function vet(run: Run, draft: Json): Promise<Edit | FieldError[]> {
  const { spec, input, facts } = run;
  try {
    const call = { ...checkCall({ spec: spec.review, input, facts }), edit: draft };
    const taken = await callLocal('countersignCheckEdit', call, { summary: 'Review an edit' });
    if ('fields' in taken) return taken.fields;
    const { value } = taken.fact;
    // A guard's sources read by its draft, so an edit may be about another order.
    const checked = spec.review.guard
      ? { fact: taken.fact, ...(await look(run, { input: value, facts: factsOfCall(run, value) })) }
      : taken;
    const blocking = checked.problems.filter(({ code }) => !spec.cases.overridable.includes(code));
    if (blocking.length > 0) return blocking.map(({ code, message }) => ({ path: '', message: `${code}: ${message}` }));
    const same = changesBetween(run.state.record.draft, checked.fact.value).length === 0;
    return same && run.problems.length === 0 ? [{ path: '', message: 'It changes nothing.' }] : checked;
  } catch (error) {
    return [{ path: '', message: problemOf(error, 'review_failed').message }];
  }
}

/** A draft that passed its review was reported as a success, which a person now takes back. */
async function blameAuthor({ facts, spec }: Run): Promise<void> {
  const { draft: task } = spec.review;
  const agent = factOf(facts, task)?.agent;
  if (agent === undefined) return;
  const outcomes = [{ task, agent, result: 'overruled' as const, after: [] }];
  await callLocal('countersignReport', { outcomes }, { summary: 'Tell the strategy memory' });
}

/** A draft that failed its checks has no ruling, so the job's usual approvers count. */
function neededSeveral({ ruling, spec: { stages, terms } }: Run): boolean {
  return approvalsNeeded(ruling && !('fault' in ruling) ? stagesOf(ruling, terms) : (stages ?? [terms])) > 1;
}

function applyEdit(run: Run, { fact, facts = run.facts, passed, problems, ruling }: Edit, editedBy: string): Phase {
  run.revisionsLeft--;
  if (neededSeveral(run)) run.editor = editedBy;
  if (run.spec.review.guard) run.input = fact.value;
  run.edits = mergeChanges(run.edits, changesBetween(run.state.record.draft, fact.value));
  run.reason = `${editedBy} edited the draft.`;
  const round = nextRound(run, 'edit', { editedBy, draft: fact.value, passed, problems });
  return adopt(run, [round], { ...facts, [run.spec.review.draft]: fact }, ruling);
}

function reviewAgain(run: Run, { decision, rounds = 1, note, dropEdits }: ReadAnswer): Phase {
  const { maxRounds, budget } = run.spec.review;
  run.revisionsLeft -= decision === 'retry' ? 1 : rounds;
  run.roundsGranted = decision === 'retry' ? maxRounds : rounds;
  if (decision === 'send_back' && dropEdits) run.edits = [];
  if (note) run.notes.push(note);
  if (budget !== undefined && (budgetLeft(run) ?? 0) <= 0) run.budget = run.state.record.cost + budget;
  return 'review';
}

function giveUp(run: Run, request: RequestRecord): Phase {
  const { kind, decidedBy, note, attempts, status } = request;
  if (status === 'decided')
    return end(run, 'rejected', `Rejected by ${decidedBy?.join(', ')}${note ? `: ${note}` : '.'}`);
  if (kind === 'case' || status === 'timeout')
    return end(run, 'timeout', `Nobody decided the ${kind} before its deadline.`);
  const reasons = attempts.map(({ reason }) => reason).join(', ');
  return end(
    run,
    confirmationStatus(request) as 'exceeded_max_retries',
    `Nobody decided in ${attempts.length} attempts (${reasons}).`,
  );
}

/** Asks about the draft and carries out any revision or ending. An approval or an override is left to `accept`. */
export async function askAboutDraft(
  run: Run,
  { subject, terms }: Pick<Asking, 'subject' | 'terms'>,
  accept: (request: RequestRecord) => Phase,
): Promise<Phase> {
  let edit: Edit | undefined;
  const vetEdit = async ({ draft }: ReadAnswer): Promise<Verdict | undefined> => {
    const vetted = await vet(run, draft as Json);
    if (Array.isArray(vetted)) return invalidEdit(vetted);
    edit = vetted;
    return undefined;
  };
  const allowed = subject.allowed.filter((decision) => run.revisionsLeft > 0 || !REVISIONS.includes(decision));
  const edited = run.edits.length > 0 ? run.edits.slice(0, BOUNDS.namedEdits).map(({ path }) => path) : undefined;
  const request = await askPeople(run, { subject: { ...subject, allowed, edited }, terms, vet: vetEdit });
  const { decision } = request;
  if (!decision || decision === 'reject') return giveUp(run, request);
  if (decision !== 'retry') run.personRequired = true;
  if (!REVISIONS.includes(decision)) return accept(request);

  const answer = run.state.deciding as ReadAnswer;
  if (subject.kind === 'confirmation' && run.overridden.length === 0) await blameAuthor(run);
  return decision === 'edit' ? applyEdit(run, edit as Edit, answer.by) : reviewAgain(run, answer);
}
