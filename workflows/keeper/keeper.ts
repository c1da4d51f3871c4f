import {
  ApplicationFailure,
  CancellationScope,
  condition,
  continueAsNew,
  defineQuery,
  defineUpdate,
  getExternalWorkflowHandle,
  scheduleActivity,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import { callFor, inspections } from '../core/acting/abandoned.js';
import { type Books, openBooks, reportOf, type StoredBooks, storeBooks } from '../core/acting/books.js';
import { keep } from '../core/acting/keep.js';
import {
  type ClaimFate,
  KEEPERS,
  type KeeperCall,
  type KeeperReply,
  type KeeperReport,
  type ReportQuestion,
  type Sender,
} from '../core/protocol/keeper.js';
import { SIGNALS } from '../core/protocol/names.js';

/** A worker that takes a keeper over replays its whole run, while every action behind it waits. So runs stay short. */
const EVENTS_PER_RUN = 1000;
const GROWTH_PER_RUN_BYTES = 128 * 1024;
/** One timer serves every holder, and is not reset for each call. */
const PATROL_MS = 3000;
const INSPECTED_AT_ONCE = 20;

interface Keeper {
  books: Books;
  /** Signals on their way to runs that have been handed a lock. */
  waking: number;
  /** Counts the calls that could make an inspection due sooner. */
  claims: number;
}

/** A run that cannot be woken may have died in the queue, so its record is read at once. */
function wake(keeper: Keeper, runId: string): void {
  keeper.waking++;
  CancellationScope.nonCancellable(() => getExternalWorkflowHandle(runId).signal(SIGNALS.turn))
    .catch(() => inspect(keeper, { runId, sinceMs: keeper.books.claimants.get(runId)?.sinceMs ?? 0 }))
    .finally(() => keeper.waking--);
}

function apply(keeper: Keeper, call: KeeperCall): KeeperReply {
  const { reply, woken = [] } = keep(keeper.books, call, Date.now());
  for (const runId of woken) wake(keeper, runId);
  if (call.do === 'lock' || call.do === 'reserve' || woken.length > 0) keeper.claims++;
  return reply;
}

async function inspect(keeper: Keeper, holder: Sender): Promise<void> {
  const fate = await scheduleActivity<ClaimFate>('countersignInspect', [{ runId: holder.runId }], {
    summary: 'Read the record of a holder',
    scheduleToCloseTimeout: 10_000,
    // The next worker may be the one with this run's codec.
    allowEagerDispatch: false,
    retry: { maximumAttempts: 5, initialInterval: 100 },
  }).catch((): ClaimFate => 'keep');
  const claimant = keeper.books.claimants.get(holder.runId);
  if (claimant) claimant.confirmedMs = Date.now();
  if (fate !== 'keep') apply(keeper, callFor(fate, holder));
}

/** Frees what dead runs hold. */
async function patrol(keeper: Keeper): Promise<never> {
  for (;;) {
    const planned = inspections(keeper.books).sort((a, b) => a.dueMs - b.dueMs);
    const due = planned.filter(({ dueMs }) => dueMs <= Date.now()).slice(0, INSPECTED_AT_ONCE);
    const waitMs = (planned[0]?.dueMs ?? Infinity) - Date.now();
    const { claims } = keeper;
    const disturbed = (): boolean => waitMs > PATROL_MS && keeper.claims !== claims;
    if (due.length > 0) await Promise.all(due.map((holder) => inspect(keeper, holder)));
    else if (waitMs === Infinity) await condition(disturbed);
    else await condition(disturbed, waitMs, { summary: 'Wait before reading the record of a holder' });
  }
}

/** Holds locks and totals for all jobs. It cannot be cancelled, and loses nothing if it is terminated. */
export function countersignKeeper(stored?: StoredBooks): Promise<never> {
  const keeper: Keeper = { books: openBooks(stored), waking: 0, claims: 0 };
  const { books } = keeper;
  const isFull = (): boolean => {
    const { historyLength, continueAsNewSuggested } = workflowInfo();
    return historyLength > EVENTS_PER_RUN || continueAsNewSuggested || books.bytes.added > GROWTH_PER_RUN_BYTES;
  };
  const answer = (calls: KeeperCall[]): KeeperReply[] => calls.map((call) => apply(keeper, call));
  setHandler(defineUpdate<KeeperReply[], [KeeperCall[]]>(KEEPERS.update), answer, {
    validator(calls) {
      // Callers try again. Under steady load, wakes would otherwise never leave a moment to continue as new.
      if (isFull() && keeper.waking > 0) throw ApplicationFailure.retryable('The keeper is starting its next run.');
      if (!Array.isArray(calls) || !calls.every((call) => call?.do)) throw ApplicationFailure.nonRetryable('No calls.');
    },
  });
  setHandler(defineQuery<KeeperReport, [ReportQuestion]>(KEEPERS.report), (question) => reportOf(books, question));
  setHandler(defineQuery<StoredBooks>(KEEPERS.books), () => storeBooks(books, Date.now()));
  setCurrentDetails('Locks and totals of all jobs. `countersign limits` shows them.');

  return CancellationScope.nonCancellable(async () => {
    await Promise.race([patrol(keeper), condition(() => isFull() && keeper.waking === 0)]);
    return continueAsNew<typeof countersignKeeper>(storeBooks(books, Date.now()));
  });
}
