import { publish } from '../approval/publish.js';
import { requestersOf } from '../core/approval/access.js';
import { approvalsNeeded, canBeMet, stagesOf } from '../core/approval/stages.js';
import type { Decision, Problem, Round } from '../core/protocol/record.js';
import { costOf } from '../core/review/attempts.js';
import { askReviewer } from '../core/review/reviewer.js';
import { replaysFormat1 } from '../format-1/patch.js';
import { activityExecutor } from '../review/activity-executor.js';
import { askAboutDraft } from './revisions.js';
import { budgetLeft, type Phase, type Run } from './run.js';

/** The reviewer has not seen a draft that was edited, or overridden, or whose facts changed. */
async function unjudgedProblems(run: Run, round: Round): Promise<Problem[]> {
  const {
    spec: { review },
    input,
    facts,
    state,
  } = run;
  const judged = (criterion: string): boolean => round.passed.includes(criterion) || run.overridden.includes(criterion);
  if (!review.reviewer || review.criteria.every(judged)) return [];
  publish(state);
  const order = { input, facts, label: `round ${round.round}`, budgetLeft: budgetLeft(run) };
  const { task, passed, problems } = await askReviewer(activityExecutor, review, review.reviewer, order);
  round.tasks.push(task);
  round.passed = [...round.passed, ...passed];
  round.problems = [...round.problems, ...problems];
  state.record.cost += costOf(task.attempts);
  return problems;
}

function becomeCase(run: Run, round: Round, code: string, message: string): Phase {
  Object.assign(run, { problems: [{ code, message, unfixable: true }], votes: [] });
  round.problems = [...round.problems, ...run.problems];
  return 'case';
}

export async function confirmDraft(run: Run): Promise<Phase> {
  const round = run.state.record.rounds.at(-1) as Round;
  const { ruling = { fault: 'The policy was not evaluated.' } } = run;
  if ('fault' in ruling) return becomeCase(run, round, 'policy_failed', ruling.fault);
  run.problems = await unjudgedProblems(run, round);
  if (run.problems.length > 0) return 'case';
  if (ruling.auto && !run.personRequired) return 'act';

  const stages = stagesOf(ruling, run.spec.terms);
  const allowed: Decision[] = [
    'approve',
    'reject',
    'comment',
    'edit',
    ...(run.spec.review.guard ? [] : ['send_back' as const]),
  ];
  // 0.1.0 knew neither of the two rules that follow.
  const isBound = (): boolean => run.spec.format !== undefined || !replaysFormat1();
  const editor = run.editor && approvalsNeeded(stages) === 1 && isBound() ? run.editor : undefined;
  // Every stage must learn of an override, an edit or a lapse, and not only the first.
  const { reason } = run;
  for (const [index, terms] of stages.entries()) {
    const approvedBy = run.votes.map(({ by }) => by);
    if (!canBeMet(stages.slice(index), requestersOf(run.state.record), editor ? [editor] : approvedBy) && isBound()) {
      const message =
        'Too few of the approvers are left: a requester, an editor and whoever approved an earlier stage do not count.';
      return becomeCase(run, round, 'cannot_be_approved', message);
    }
    const stage = stages.length > 1 ? { number: index + 1, of: stages.length, approvedBy } : undefined;
    const subject = { kind: 'confirmation' as const, question: ruling.question, reason, allowed, stage, editor };
    const phase = await askAboutDraft(
      run,
      { subject: { ...subject, decideMany: run.spec.decideMany }, terms },
      () => 'act',
    );
    if (phase !== 'act') return phase;
    run.votes = [...run.votes, ...run.state.votes];
  }
  return 'act';
}
