import { whyNot } from '../../workflows/core/approval/judge.js';
import { iso } from '../../workflows/core/approval/request.js';
import type { Answer, RequestRecord } from '../../workflows/core/protocol/record.js';
import { ANYONE, type Person } from '../../workflows/core/values/people.js';

/** Lets the attempt that is open run out. */
export const silence = Symbol('silence');

type Spoken = Pick<Answer, 'answer'> &
  Partial<Pick<Answer, 'by' | 'groups' | 'note' | 'draft' | 'rounds' | 'dropEdits'>>;

/** Without `by`, it comes from an approver who has not voted yet. */
export type ScriptedAnswer = string | Spoken | typeof silence;

function nextApprover(request: RequestRecord): Person {
  const stranger = `approver-${request.votes.length + (request.stage?.approvedBy.length ?? 0) + 1}@example.com`;
  const people = request.approvers.map((role): Person => {
    if (role.startsWith('group:')) return { name: stranger, groups: [role.slice('group:'.length)] };
    return { name: role === ANYONE ? stranger : role };
  });
  return people.find((person) => !whyNot(request, person)) ?? (people[0] as Person);
}

export function answerTo(request: RequestRecord, scripted: string | Spoken, nowMs: number): Answer {
  const spoken = typeof scripted === 'string' ? { answer: scripted } : scripted;
  const { name, groups } = spoken.by === undefined ? nextApprover(request) : { name: spoken.by, groups: undefined };
  return { groups, ...spoken, by: name, requestId: request.id, channel: 'test', sentAt: iso(nowMs) };
}
