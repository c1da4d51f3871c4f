import { expect } from 'vitest';

/** What each event of a workflow's history is, such as `timerFired`. The server answers without a worker. */
export async function eventsOf(handle) {
  const { events } = await handle.fetchHistory();
  const kindOf = (event) => Object.keys(event).find((key) => key.endsWith('EventAttributes'));
  return events.map((event) => kindOf(event).replace('EventAttributes', ''));
}

export const untilEvent = (handle, kind) =>
  expect.poll(() => eventsOf(handle), { timeout: 60_000, interval: 250 }).toContain(kind);
