import type { Decision } from '../core/protocol/record.js';
import { factOf, sourceNames } from '../core/review/facts.js';
import { refuseCall } from './guard.js';
import { askAboutDraft } from './revisions.js';
import type { Phase, Run } from './run.js';

/** Waits for a person's judgement on a run that cannot go on by itself. */
export function handleCase(run: Run): Phase | Promise<Phase> {
  const refusal = refuseCall(run);
  if (refusal) return refusal;
  const {
    problems,
    ruling,
    spec: { cases, terms, review },
  } = run;
  const codes = problems.map(({ code }) => code);
  const overridable = ruling !== undefined && codes.every((code) => cases.overridable.includes(code));
  // No draft can be checked while a source has failed.
  const unread = sourceNames(review.steps).some(
    (name) => problems.some(({ step }) => step === name) && !factOf(run.facts, name),
  );
  const allowed: Decision[] = [
    'reject',
    'comment',
    ...(unread ? [] : ['edit' as const]),
    ...(review.guard ? [] : ['send_back' as const]),
    'retry',
    ...(overridable ? ['override' as const] : []),
  ];
  const question = problems.map(({ message }) => message).join(' ');
  const { approvers, deadlineMs } = cases;
  const timeoutMs = Math.ceil(deadlineMs / terms.maxAttempts);

  return askAboutDraft(
    run,
    {
      subject: { kind: 'case', question, allowed },
      terms: { ...terms, approvers, quorum: 1, backup: undefined, timeoutMs, deadlineMs },
    },
    ({ decidedBy, note }) => {
      run.overridden.push(...codes);
      run.reason = `${decidedBy?.join(', ')} overrode ${run.overridden.join(', ')}: ${note}`;
      return 'confirm';
    },
  );
}
