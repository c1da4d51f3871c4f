/** Judges a soak from the bank's ledger and the people's diaries. */

const APPROVERS = ['ann', 'bo', 'cy'];
const isYes = ({ answer }) => /^y/i.test(answer);

/** Enough people said yes to a request that showed this amount, and nobody was told that they had stopped it. */
function wasApproved({ sent, input }, { amount }) {
  const about = sent.filter(({ kind, shown }) => kind === 'confirmation' && shown === amount);
  const approvers = new Set(about.filter(isYes).map(({ by }) => by));
  const stopped = about.some((entry) => !isYes(entry) && entry.verdict?.status === 'counted');
  return !stopped && APPROVERS.filter((name) => approvers.has(name)).length >= input.quorum;
}

function lostAnswersOf({ sent, record }, payments) {
  const isLost = ({ note, verdict }) => {
    const recorded = record.answers.find((answer) => answer.note === note)?.verdict.status;
    return verdict?.status === 'counted' ? recorded !== 'counted' : verdict?.status === 'queued' && !recorded;
  };
  const approved = sent.some(({ verdict }) => verdict?.message === 'Counted: approved.');
  const settledAsNotDone = sent.some(({ answer }) => answer === 'not_done');
  const unpaid = payments.length === 0 && (record.status === 'completed' || (approved && !settledAsNotDone));
  return sent.filter(isLost).length + Number(unpaid);
}

export function judgeSoak(diaries, bank) {
  const totals = { duplicateActions: 0, unapprovedActions: 0, lostAnswers: 0, stuck: 0 };
  for (const diary of diaries) {
    const payments = bank.paymentsOf(diary.input.orderId);
    totals.duplicateActions += Math.max(0, payments.length - 1);
    totals.unapprovedActions += payments.filter((payment) => !wasApproved(diary, payment)).length;
    if (diary.record) totals.lostAnswers += lostAnswersOf(diary, payments);
    else totals.stuck++;
  }
  return totals;
}
