/** The go-ahead is a heartbeat that is awaited. Temporal refuses it once the attempt is given up, or its run is over. */

import { Context } from '@temporalio/activity';
import type { GoAhead } from '../../workflows/core/protocol/acting.js';
import { Heartbeats, placeOf } from '../heartbeats.js';
import type { Services } from './services.js';

const CONFIRM_POLL_MS = 100;

/** Throws unless Temporal has stored these details for an attempt that it still waits for and that is not cancelled. */
export function beatAndWait(goAhead: GoAhead): Promise<void> {
  const activity = Context.current();
  const { client, info } = activity;
  return client.activity.heartbeat(info.taskToken, goAhead, { serializationContext: placeOf(client, activity) });
}

export async function getGoAhead(services: Services, runId: string, goAhead: GoAhead, byMs: number): Promise<void> {
  const heartbeats = Heartbeats.current();
  // An earlier heartbeat could land later and erase it. They are sent in order, so none can once this one is seen.
  if (heartbeats.carry(goAhead)) {
    heartbeats.beat();
    while (!(await services.hasGoAhead(runId)) && Date.now() < byMs) await Context.current().sleep(CONFIRM_POLL_MS);
  }
  await beatAndWait(goAhead);
  if (Date.now() >= byMs) throw new Error('The go-ahead came too long after the reads.');
}
