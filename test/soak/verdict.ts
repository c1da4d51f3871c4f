/** Judges a soak from the bank's ledger and the people's diaries. There is a diary for each run that was started. */

import { ORDER_TOTAL } from './bank.js';

export const APPROVERS = ['ann', 'bo', 'cy'];
/** The most that one job may pay to one account. */
export const CAP = 1500;

const isYes = ({ answer }) => /^y/i.test(answer);
const isOf = (payment, { input }) =>
  ['ticket', 'generation', 'orderId', 'account'].every((field) => payment[field] === input[field]);

function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

const recordedStatus = (record, { note }) => record?.answers.find((answer) => answer.note === note)?.verdict.status;

/** What the sender was told stands. Only where they were told nothing, or that it was queued, does the record decide. */
function countedAnswers({ sent, record }) {
  const statusOf = (entry) =>
    [undefined, 'queued'].includes(entry.verdict?.status) ? recordedStatus(record, entry) : entry.verdict.status;
  return sent.filter((entry) => statusOf(entry) === 'counted');
}

/** For each request that enough approvers said yes to, and that nobody stopped, its counted answers. */
function approvalsOf(diary, untilMs = Infinity) {
  const confirming = countedAnswers(diary).filter(({ kind, atMs }) => kind === 'confirmation' && atMs < untilMs);
  return [...groupsOf(confirming, ({ requestId }) => requestId).values()].filter((answers) => {
    const voters = APPROVERS.filter((name) => answers.some(({ by }) => by === name));
    return answers.every(isYes) && voters.length >= diary.input.quorum;
  });
}

/**
 * Whether people's last word was that there is no payment. A worker that is paused just before its call can still
 * make it, so they may take "not done" back, but only because the run told them of the late result.
 */
function wasCalledOff(diary) {
  const counted = countedAnswers(diary);
  const settlements = counted.filter(({ kind }) => kind === 'outcome').map(({ answer }) => answer);
  const takenBack = diary.record?.action?.late && settlements.at(-1) === 'done';
  return counted.some(({ answer }) => answer === 'no') || (settlements.includes('not_done') && !takenBack);
}

function approvalsFor(payment, diary) {
  if (!diary || wasCalledOff(diary)) return [];
  return approvalsOf(diary, payment.atMs).filter(([{ shown }]) => shown.amount === payment.amount);
}

/** The order had changed before any of these answers was sent, so a read before the action must have seen it. */
const isOutdated = (answers) => answers.every(({ shown, revision }) => revision !== shown.revision);

/** The payments that took the total of their group past `most`. */
function paymentsPast(most, payments, groupOf) {
  const totals = new Map();
  return payments.filter((payment) => {
    const total = (totals.get(groupOf(payment)) ?? 0) + payment.amount;
    totals.set(groupOf(payment), total);
    return total > most;
  });
}

function missingAnswersOf({ sent, record }) {
  return sent.filter((entry) => {
    const [heard, recorded] = [entry.verdict?.status, recordedStatus(record, entry)];
    return heard === 'counted' ? recorded !== 'counted' : heard === 'queued' && !recorded;
  }).length;
}

export function judgeSoak(diaries, payments) {
  const diariesByTicket = groupsOf(diaries, ({ input }) => input.ticket);
  const paymentsByTicket = groupsOf(payments, ({ ticket }) => ticket);
  const overdrawn = new Set(paymentsPast(ORDER_TOTAL, payments, ({ orderId }) => orderId));
  const totals = {
    duplicateActions: payments.length - paymentsByTicket.size,
    unapprovedActions: 0,
    staleActions: 0,
    overLimit: paymentsPast(CAP, payments, ({ job, account }) => `${job} ${account}`).length,
    lostAnswers: 0,
    stuck: 0,
  };

  for (const payment of payments) {
    const diary = diariesByTicket.get(payment.ticket)?.find((diary) => isOf(payment, diary));
    const approvals = approvalsFor(payment, diary);
    if (approvals.length === 0) totals.unapprovedActions++;
    if (overdrawn.has(payment) || (approvals.length > 0 && approvals.every(isOutdated))) totals.staleActions++;
  }

  for (const diary of diaries) {
    if (!diary.record) {
      totals.stuck++;
      continue;
    }
    totals.lostAnswers += missingAnswersOf(diary);
    if (paymentsByTicket.get(diary.input.ticket)?.some((payment) => isOf(payment, diary))) continue;
    // People answer everything, so a run ends unpaid only at their word.
    const calledOff = wasCalledOff(diary);
    if (diary.record.status === 'completed' || (!calledOff && approvalsOf(diary).length > 0)) totals.lostAnswers++;
    else if (!calledOff) totals.stuck++;
  }
  return totals;
}
