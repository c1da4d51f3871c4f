/** The buttons of a request, and why any that one might expect are not there. */

import { mayWithdraw } from '../../../../workflows/core/approval/access.js';
import { refusalOfSender } from '../../../../workflows/core/approval/judge.js';
import { followsAction } from '../../../../workflows/core/approval/request.js';
import type { Decision, ProcedureAction, Refusal, RequestRecord } from '../../../../workflows/core/protocol/record.js';
import { effectsOf } from '../../../../workflows/core/record/procedure-wording.js';
import { normalise } from '../../../../workflows/core/values/people.js';
import type { RunView } from '../../api-types.js';

export type Choice = Decision | 'withdraw';

export interface Offer {
  label: string;
  look?: 'primary' | 'danger';
  /** Set where the answer is sent from a dialog, with a note. */
  ask?: { prompt?: string; effect: string; required?: boolean };
  /** It has been used, and only holds its place. */
  spent?: boolean;
}

type Offers = Partial<Record<Decision, Offer>>;

/** In the order of the buttons. */
const OFFERS: Offers = {
  approve: { label: 'Approve', look: 'primary' },
  done: {
    label: 'It happened',
    ask: { prompt: 'How do you know?', effect: 'The run is recorded as done. The action does not run again.' },
  },
  release: {
    label: 'Release locks',
    ask: {
      prompt: 'Why is it safe for other runs to go on?',
      effect: 'Other runs may then act, although this action may still be under way. Its outcome stays unknown.',
    },
  },
  not_done: {
    label: 'It did not happen',
    ask: {
      prompt: 'How do you know?',
      effect: 'The run can then be started again. Make sure that nothing is still on its way.',
    },
  },
  reject: { label: 'Reject', look: 'danger', ask: { prompt: 'Reason', effect: 'The run ends, and nothing is done.' } },
  edit: { label: 'Edit' },
  send_back: {
    label: 'Send back',
    ask: { prompt: 'What should the agents change?', effect: 'The agents write a new draft.', required: true },
  },
  retry: { label: 'Try again' },
  override: {
    label: 'Override',
    ask: { prompt: 'Why is the draft right anyway?', effect: 'The failed checks are set aside.', required: true },
  },
  comment: { label: 'Comment', ask: { prompt: 'Comment', effect: 'This decides nothing.', required: true } },
};

/** Among several actions, an answer is about one of them, and says what becomes of the others. */
function offersOf(request: RequestRecord, actions?: ProcedureAction[]): Offers {
  const effects: Partial<Record<Decision, string>> = {
    done: 'It is not called again, and the rest goes on.',
    not_done: 'You then choose how to go on. Make sure that nothing is still on its way.',
    ...effectsOf(request, actions),
  };
  const asking = (decision: Decision, label: string, prompt: string, look?: Offer['look']): Offers => ({
    [decision]: { label, look, ask: { prompt, effect: effects[decision], required: decision === 'skip' } },
  });
  if (request.kind === 'stopped') {
    return {
      ...asking('retry', 'Try again', 'Note', 'primary'),
      ...asking('skip', request.action?.undo ? 'Skip this undo' : 'Skip this action', 'Why is it left out?'),
      ...asking('undo', 'Undo what was done', 'Reason'),
      ...asking('reject', 'Stop here', 'Reason', 'danger'),
      ...asking('release', 'Release locks', 'Why is it safe for other runs to go on?'),
      comment: OFFERS.comment,
    };
  }
  if (!actions) return OFFERS;
  return {
    ...OFFERS,
    ...asking('done', 'It happened', 'How do you know?'),
    ...asking('not_done', 'It did not happen', 'How do you know?'),
  };
}

const WITHDRAW: Offer = {
  label: 'Withdraw',
  look: 'danger',
  ask: { effect: 'You take back what you asked for. The run ends, and nothing is done.' },
};

/** What Approve reads once it is of no use. It stays, so that Reject does not move under a finger. */
const SPENT_VOTES: Partial<Record<Refusal, string>> = { repeated: 'You approved', own_edit: 'You edited' };

/** Only a hint at what is worth trying: the run judges every answer. */
export function offeredTo({ record, me }: RunView, request: RequestRecord): [Choice, Offer][] {
  if (request.status !== 'open') return [];
  const all = Object.entries(offersOf(request, record.actions)) as [Decision, Offer][];
  const offered = all.flatMap(([decision, offer]): [Choice, Offer][] => {
    const isReleased = decision === 'release' && request.releasedBy !== undefined;
    if (!request.allowed.includes(decision) && !isReleased) return [];
    const refusal = refusalOfSender(request, { by: normalise(me.name), groups: me.groups, decision });
    if (refusal?.status !== 'refused') return [[decision, { ...offer, spent: isReleased }]];
    const label = SPENT_VOTES[refusal.reason];
    return label ? [[decision, { ...offer, label, spent: true }]] : [];
  });
  return mayWithdraw(record, me) && !followsAction(request) ? [...offered, ['withdraw', WITHDRAW]] : offered;
}

const STANDINGS: Partial<Record<Refusal, string>> = {
  own_request: 'You asked for this, so someone else has to approve it.',
  repeated: 'You have voted. It needs someone else too.',
  own_edit: 'You edited this draft, so someone else has to approve it.',
  not_an_approver: 'You can read this request, but you are not one of its approvers.',
};

function whyNoRevision(request: RequestRecord): string | undefined {
  if (followsAction(request)) return undefined;
  if (request.revisionsLeft === 0) {
    return 'This run has used all of its revisions, so the draft can no longer be edited, sent back or tried again.';
  }
  const isUnread = request.kind === 'case' && !request.allowed.includes('edit');
  return isUnread ? 'The draft cannot be edited until its sources can be read.' : undefined;
}

export function whyNotOffered({ cannotVote }: RunView, request: RequestRecord): string[] {
  if (request.status !== 'open') return [];
  const { id, stage, releasedBy } = request;
  const refusal = cannotVote[id];
  const standing =
    stage && refusal === 'repeated'
      ? 'You have approved, and one person counts in one stage only. It needs someone else too.'
      : refusal && STANDINGS[refusal];
  const isOutsider = refusal === 'not_an_approver' || refusal === 'own_request';
  const released = releasedBy && `${releasedBy} has released the locks.`;
  return [standing, isOutsider ? undefined : whyNoRevision(request), released].filter((why) => why !== undefined);
}
