/** What people made of the first draft that was put to them. A policy could have spared them only that one. */

import type { Decision, RequestRecord, RunRecord } from '../protocol/record.js';
import { count, duration } from './wording.js';

export type Objection = Extract<Decision, 'reject' | 'edit' | 'send_back'>;

export interface FirstAnswer {
  request: RequestRecord;
  /** Absent where nobody decided. */
  verdict?: Objection | 'approve';
  by: string[];
  /** From the first question to that verdict. */
  tookMs: number;
}

const OBJECTIONS: (Decision | undefined)[] = ['reject', 'edit', 'send_back'];

export function firstAnswerOf({ requests, rounds }: RunRecord): FirstAnswer | undefined {
  const asked = requests.filter(({ kind, round, decision }) => {
    // After a retry the policy may still do without people, so the next draft is the one to try it on.
    if (decision === 'retry') return false;
    const { draft, draftOmitted } = rounds.find((one) => one.round === round) ?? {};
    return (kind === 'confirmation' || kind === 'case') && (draft !== undefined || draftOmitted);
  });
  const [request] = asked;
  if (!request) return undefined;
  const last = asked.findLast(({ round }) => round === request.round) as RequestRecord;
  const { decision, decidedBy: by = [], closedAt = request.openedAt, stage } = last;
  const isApproved = decision === 'approve' && stage?.number === stage?.of;
  const verdict = isApproved || OBJECTIONS.includes(decision) ? (decision as FirstAnswer['verdict']) : undefined;
  return { request, verdict, by, tookMs: Date.parse(closedAt) - Date.parse(request.openedAt) };
}

/** How people have answered a job's confirmations. Many quick approvals are where a looser policy would pay. */
export interface ApprovalStats {
  /** Runs whose first draft people decided on. */
  decided: number;
  approvedUnchanged: number;
  medianMs: number;
  p95Ms: number;
}

export const describeApprovals = ({ decided, approvedUnchanged, medianMs, p95Ms }: ApprovalStats): string =>
  `People approved ${approvedUnchanged} of ${count(decided, 'draft')} unchanged (${Math.round((100 * approvedUnchanged) / decided)}%). ` +
  `Half were decided within ${duration(medianMs)}, and 95% within ${duration(p95Ms)}.`;

export function approvalStatsOf(answers: Pick<FirstAnswer, 'verdict' | 'tookMs'>[]): ApprovalStats | undefined {
  const decided = answers.filter(({ verdict }) => verdict !== undefined);
  if (decided.length === 0) return undefined;
  const times = decided.map(({ tookMs }) => tookMs).sort((a, b) => a - b);
  const quantile = (share: number): number => times[Math.ceil(share * times.length) - 1] as number;
  const approvedUnchanged = decided.filter(({ verdict }) => verdict === 'approve').length;
  return { decided: decided.length, approvedUnchanged, medianMs: quantile(0.5), p95Ms: quantile(0.95) };
}
