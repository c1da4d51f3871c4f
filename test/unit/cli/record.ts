import type { RunRecord } from '../../../workflows/core/protocol/record.js';

export const at = (second: number) => new Date(Date.UTC(2027, 0, 31, 9, 0, second)).toISOString();

/** A finished run in which `text` stands wherever a person or an agent can write. */
export function finishedRun(text = 'text'): RunRecord {
  const attempt = { attempt: 1, retriesLeft: 3, askedAt: at(2), expiresAt: at(3), reason: 'silence' as const };
  return {
    format: 1,
    runId: `refund/${text}`,
    job: 'refund',
    key: text,
    requester: text,
    input: { memo: text },
    status: 'completed',
    reason: text,
    startedAt: at(0),
    endedAt: at(6),
    rounds: [
      {
        round: 1,
        origin: 'agents',
        plan: ['read_order', 'write_draft'],
        tasks: [
          { task: 'read_order', attempts: [{ agent: 'read', result: 'success', durationMs: 3 }] },
          {
            task: 'write_draft',
            why: text,
            attempts: [
              { agent: 'model', result: 'error', durationMs: 1200, error: text },
              { agent: 'rules', result: 'success', durationMs: 5, cost: 0.5 },
            ],
          },
        ],
        draft: { amount: 150, [text]: text },
        passed: [],
        problems: [{ code: 'amount_exceeds_paid', message: text }],
        endedAt: at(1),
      },
      {
        round: 2,
        origin: 'agents',
        plan: ['read_order', 'write_draft'],
        tasks: [{ task: 'write_draft', attempts: [{ agent: 'rules', result: 'success' }] }],
        draft: { amount: 120 },
        passed: ['amount_exceeds_paid'],
        problems: [],
        endedAt: at(2),
      },
    ],
    draft: { amount: 120, memo: text },
    facts: { read_order: { memo: text } },
    evidence: [text],
    requests: [
      {
        id: 'k7m2x9qp',
        kind: 'confirmation',
        status: 'decided',
        question: text,
        reason: text,
        round: 2,
        approvers: [text],
        quorum: 1,
        votes: [text],
        allowed: ['approve', 'reject', 'edit'],
        maxAttempts: 4,
        timeoutMs: 1000,
        attempts: [attempt, { ...attempt, attempt: 2, retriesLeft: 2, askedAt: at(3), reason: 'answered' }],
        notices: [{ channel: text, event: 'asked', attempt: 1, at: at(2), status: 'failed', error: text }],
        decision: 'approve',
        decidedBy: [text],
        note: text,
        openedAt: at(2),
        closedAt: at(5),
      },
    ],
    answers: [
      {
        requestId: 'k7m2x9qp',
        answer: text,
        by: text,
        channel: text,
        at: at(4),
        verdict: { status: 'refused', reason: 'not_an_approver', message: text },
      },
      {
        requestId: 'k7m2x9qp',
        answer: 'y',
        decision: 'approve',
        by: text,
        channel: 'cli',
        note: text,
        at: at(5),
        verdict: { status: 'counted', message: text },
      },
    ],
    moreRefusals: 0,
    action: {
      outcome: 'done',
      idempotencyKey: 'key',
      approvedBy: [text],
      startedAt: at(5),
      endedAt: at(6),
      result: text,
    },
    cost: 0.5,
  };
}

/** The same run while its request was open. */
export function waitingRun(text = 'text'): RunRecord {
  const run = finishedRun(text);
  const requests = run.requests.map((request) => ({
    ...request,
    status: 'open' as const,
    decision: undefined,
    closedAt: undefined,
  }));
  return { ...run, status: 'waiting', endedAt: undefined, action: undefined, answers: [], requests };
}
