import { followsAction } from '../../../../workflows/core/approval/request.js';
import type { Refusal } from '../../../../workflows/core/protocol/record.js';
import { DECIDED, type Tone } from '../../../../workflows/core/record/wording.js';
import type { PendingRequest } from '../../../types.js';
import type { DraftRow } from '../../api-types.js';
import type { Answered } from './use-verdicts.js';

/** Where a row stands. */
export interface Standing {
  /** `open` can be ticked, and so can `apart` and `failed`, of which `apart` needs a tick of its own. */
  is: 'open' | 'apart' | 'failed' | 'barred' | 'sending' | 'queued' | 'counted' | 'left_out' | 'asked_again';
  tone?: Tone;
  label?: string;
  why?: string;
}

const BARS: Partial<Record<Refusal, string>> = {
  own_request: 'Your request',
  own_edit: 'Your edit',
  repeated: 'You voted',
};

export const canBeTicked = ({ is }: Standing): boolean => is === 'open' || is === 'apart' || is === 'failed';

const CHANGED: Standing = {
  is: 'left_out',
  tone: 'warn',
  label: 'Left out',
  why: 'It changed after this table showed it.',
};

function counted({ quorum, votes, stage }: DraftRow, { answer }: Answered, newer?: PendingRequest): Standing {
  const isNextStage = newer?.stage && newer.stage.number > (stage?.number ?? 1);
  if (newer && !isNextStage) {
    const fate = followsAction(newer) ? 'Your answer was counted' : 'Your answer no longer holds, and nothing was done';
    const why = `${fate}. The run now asks: ${newer.question}`;
    return { is: 'asked_again', tone: 'warn', label: 'Asked again', why };
  }
  if (answer === 'reject') return { is: 'counted', tone: 'bad', label: DECIDED.reject };
  const isEnough = votes.length + 1 >= quorum && stage?.number === stage?.of;
  return { is: 'counted', tone: 'good', label: isEnough ? DECIDED.approve : 'You voted' };
}

/** @param newer Another request that the row's run has opened since. */
export function standingOf(row: DraftRow, answered?: Answered, newer?: PendingRequest): Standing {
  if (!answered) {
    if (newer) return CHANGED;
    if (row.cannotVote) return { is: 'barred', tone: 'plain', label: BARS[row.cannotVote] ?? 'Not yours to answer' };
    return row.reason || row.problems.length > 0
      ? { is: 'apart', tone: 'warn', label: 'Look closely', why: row.reason }
      : { is: 'open' };
  }
  const { reply } = answered;
  if (!reply) return { is: 'sending', tone: 'plain', label: 'Sending…' };
  if ('error' in reply) return { is: 'failed', tone: 'bad', label: 'No verdict', why: reply.error.message };
  if (reply.status === 'queued') return { is: 'queued', tone: 'warn', label: 'Queued' };
  if (reply.status === 'counted') return counted(row, answered, newer);
  return { is: 'left_out', tone: 'warn', label: 'Left out', why: reply.message };
}
