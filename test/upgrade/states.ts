/**
 * The runs that the release leaves behind. `reach` gets a run there with the release's client, and `stall` makes the
 * bank keep a reply from it until the worker is dead. `asks` lists the requests that its record ends with.
 */

const asked = ({ run }) => run.asked();
const approve = async (run) => run.answer(await run.asked(), 'yes', 'ann');

/** Answers the first request, and waits for the one that follows. */
async function askedAgain(run, answer, more = {}) {
  const first = await run.asked();
  await run.answer(first, answer, 'ann', more);
  await run.asked(first);
}

const approvedUntil =
  (operation) =>
  async ({ run, stall }) => {
    await run.asked();
    await Promise.all([stall(operation), approve(run)]);
  };

async function terminatedInMidAction(stage) {
  await approvedUntil('pay')(stage);
  await stage.run.handle.terminate('By mistake');
}

async function completed({ run }) {
  await approve(run);
  await run.ended();
}

async function rejected({ run }) {
  await run.answer(await run.asked(), 'no', 'ann', { note: 'Not ours' });
  await run.ended();
}

export const OPEN = {
  waiting: { job: 'refund', reach: asked, asks: ['confirmation'] },
  'waiting-after-quick-steps': { job: 'quick', reach: asked, asks: ['confirmation'] },
  'waiting-with-no-key': { job: 'keyless', reach: asked, asks: ['confirmation'] },
  'waiting-for-a-reminder': { job: 'reminding', reach: asked, asks: ['confirmation'] },
  'half-a-quorum': { job: 'refund', input: { votes: 2 }, reach: ({ run }) => approve(run), asks: ['confirmation'] },
  case: { job: 'refund', input: { amount: 5000 }, reach: asked, asks: ['case', 'confirmation'] },
  edited: {
    job: 'refund',
    input: { amount: 300 },
    reach: ({ run, draft }) => askedAgain(run, 'edit', { draft }),
    asks: ['confirmation', 'confirmation'],
  },
  'sent-back': {
    job: 'refund',
    reach: ({ run }) => askedAgain(run, 'send_back', { note: 'Look again' }),
    asks: ['confirmation', 'confirmation'],
  },
  lapsed: {
    job: 'refund',
    async reach({ run, bank, draft }) {
      await run.asked();
      bank.revise(draft.orderId);
      await askedAgain(run, 'yes');
    },
    asks: ['confirmation', 'confirmation'],
  },
  'changed-during-the-upgrade': {
    job: 'refund',
    reach: asked,
    withNoWorker: ({ bank, draft }) => bank.revise(draft.orderId),
    asks: ['confirmation', 'confirmation'],
  },
  'approved-with-no-worker': {
    job: 'refund',
    reach: asked,
    withNoWorker: ({ run, record }) => run.answer(record.requests[0], 'yes', 'ann'),
    asks: ['confirmation'],
  },
  drafting: { job: 'refund', stallsAtStart: 'think', asks: ['confirmation'] },
  'last-reads': { job: 'refund', reach: approvedUntil('read'), asks: ['confirmation'] },
  'drafting-quickly-for-the-policy': { job: 'quick', input: { votes: 0 }, stallsAtStart: 'think', asks: [] },
  'mid-action-safe-to-repeat': { job: 'refund', reach: approvedUntil('pay'), asks: ['confirmation'] },
  'mid-action': { job: 'payout', reach: approvedUntil('pay'), asks: ['confirmation', 'outcome'] },
  'unknown-outcome': {
    job: 'payout',
    async reach({ run, loseReply }) {
      loseReply('pay');
      await askedAgain(run, 'yes');
    },
    asks: ['confirmation', 'outcome'],
  },
  'terminated-in-mid-action': { job: 'payout', reach: terminatedInMidAction, asks: ['confirmation', 'outcome'] },
  reopened: {
    job: 'payout',
    async reach(stage) {
      await terminatedInMidAction(stage);
      // Any answer reopens the run, and one that is refused leaves it open.
      await stage.run.answer((await stage.run.get()).requests.at(-1), 'done', 'outsider');
    },
    asks: ['confirmation', 'outcome'],
  },
};

/** Two tickets that each fit their order's balance, and together do not. */
export const RIVALS = {
  'first-rival': { job: 'refund', input: { orderId: 'contested', amount: 700 }, reach: asked },
  'second-rival': { job: 'refund', input: { orderId: 'contested', amount: 700 }, reach: asked },
};

export const FINISHED = {
  completed: { job: 'refund', reach: completed, paid: [100] },
  'completed-with-no-key': { job: 'keyless', reach: completed, paid: [100] },
  'completed-by-policy': { job: 'learning', input: { votes: 0 }, reach: ({ run }) => run.ended(), paid: [100] },
  rejected: { job: 'refund', reach: rejected, paid: [] },
  cancelled: {
    job: 'refund',
    reach: ({ run, client }) => run.asked().then(() => client.cancel(run.runId, { by: 'ann' })),
    paid: [],
  },
  restarted: {
    job: 'refund',
    async reach(stage) {
      await rejected(stage);
      stage.run = await stage.start({ restart: true });
      await completed(stage);
    },
    paid: [100],
  },
};
