import { publish } from '../approval/publish.js';
import type { Problem, Round } from '../core/protocol/record.js';
import { costOf } from '../core/review/attempts.js';
import { askReviewer } from '../core/review/reviewer.js';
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

export async function confirmDraft(run: Run): Promise<Phase> {
  const round = run.state.record.rounds.at(-1) as Round;
  const { ruling = { fault: 'The policy was not evaluated.' } } = run;
  if ('fault' in ruling) {
    run.problems = [{ code: 'policy_failed', message: ruling.fault, unfixable: true }];
    round.problems = [...round.problems, ...run.problems];
    return 'case';
  }
  run.problems = await unjudgedProblems(run, round);
  if (run.problems.length > 0) return 'case';
  const { question, auto, approvers, quorum } = ruling;
  if (auto && !run.personRequired) return 'act';

  return askAboutDraft(
    run,
    {
      subject: { kind: 'confirmation', question, allowed: ['approve', 'reject', 'comment', 'edit', 'send_back'] },
      terms: { ...run.spec.terms, approvers, quorum },
    },
    () => {
      run.votes = run.state.votes;
      return 'act';
    },
  );
}
