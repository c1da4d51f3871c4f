/** Judges the soak's procedures from the bank's ledger of steps, which are actions and undos, and people's diaries. */

/** In their order. The last cannot be undone. */
export const ACTIONS = ['sso', 'repo', 'laptop', 'mail'];

function faultOf({ name, undo, atMs }, earlier, sent) {
  const said = (wanted) => sent.filter(({ answer, atMs: sentMs }) => answer === wanted && sentMs < atMs);
  const has = (name, undo) => earlier.some((step) => step.name === name && step.undo === undo);
  const place = ACTIONS.indexOf(name);
  if (has(name, undo)) return 'repeatedSteps';
  if (undo && !has(name, false)) return 'undoneWithoutBeingDone';
  if (new Set(said('yes').map(({ by }) => by)).size < 2 || (undo && said('undo').length === 0))
    return 'unapprovedSteps';
  const isPassed = (before) => has(before, false) || said('skip').some((skip) => skip.name === before);
  const isInOrder = undo
    ? ACTIONS.slice(place + 1, -1).every((later) => has(later, true) || !has(later, false))
    : ACTIONS.slice(0, place).every(isPassed) &&
      earlier.every((step) => !step.undo && ACTIONS.indexOf(step.name) < place);
  return isInOrder ? undefined : 'stepsOutOfOrder';
}

function isTrue({ status, actions }, steps) {
  const effects = ACTIONS.map((name) => steps.findLast((step) => step.name === name));
  const stands = effects.map((step) => step?.undo === false);
  const nothingLeft = steps.length > 0 ? 'undone' : 'action_failed';
  const truth = stands.every(Boolean) ? 'completed' : stands.some(Boolean) ? 'partly_done' : nothingLeft;
  return status === truth && actions.every((action, place) => (action.status === 'done') === stands[place]);
}

export function judgeProcedures(diaries, steps) {
  const totals = {
    repeatedSteps: 0,
    stepsOutOfOrder: 0,
    undoneWithoutBeingDone: 0,
    unapprovedSteps: 0,
    untrueEndings: 0,
    stuckProcedures: 0,
  };
  for (const { input, sent, record } of diaries) {
    const own = steps.filter(({ ticket }) => ticket === input.ticket);
    const faults = own.flatMap((step, index) => faultOf(step, own.slice(0, index), sent) ?? []);
    for (const fault of faults) totals[fault]++;
    if (!record) totals.stuckProcedures++;
    else if (!isTrue(record, own)) totals.untrueEndings++;
  }
  return totals;
}
