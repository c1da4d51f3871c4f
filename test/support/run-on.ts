import { openRequest } from './refunds.js';

/** A run, with what a person would do to it. */
export function runOn(client, runId) {
  async function until(isReached) {
    let last;
    for await (last of client.watch(runId)) if (isReached(last)) return last;
    throw new Error(`The run ended as ${last.status}: ${last.reason}`);
  }
  const answer = ({ id }, answer, by = 'lead', more = {}) =>
    client.answer({ runId, requestId: id, answer, by, ...more });
  /** The open request, once it is not `previous`. */
  const asked = async (previous = undefined) =>
    openRequest(await until((record) => ![undefined, previous?.id].includes(openRequest(record)?.id)));
  return {
    runId,
    until,
    answer,
    asked,
    approve: async () => answer(await asked(), 'yes'),
    get: () => client.get(runId),
    ended: () => until(({ endedAt }) => endedAt),
    handle: client.temporal.workflow.getHandle(runId),
  };
}
