/** What happens between Temporal and an activity, whichever it is. */

import { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { Heartbeats } from '../../activities/heartbeats.js';
import type { Activities } from '../../activities/index.js';
import { unlessDeclined } from '../../activities/review/quick-calls.js';
import { reviewInput } from '../../activities/review/review-input.js';
import type { Server } from '../../activities/stalls/protocol.js';
import { StallWatch } from '../../activities/stalls/watch.js';
import { readSettings } from '../../client/temporal/settings.js';
import type { Delivery } from '../../workflows/core/review/executor.js';
import { builtFile } from './bundle.js';

type Activity = (call: object) => Promise<unknown>;

export const watchStalls = (server: Server): StallWatch =>
  new StallWatch(builtFile('activities/stalls/thread.js'), server);

/** The server behind a connection that someone else made. The environment's credentials go only to its own address. */
export async function serverAt(address: string): Promise<Server> {
  const { connectionOptions } = await readSettings({});
  return connectionOptions.address === address ? connectionOptions : { address };
}

export function delivered(activities: Activities, client: Client, watch?: StallWatch): Activities {
  const deliver =
    (activity: Activity) =>
    (call: object, { quickIn, withoutInput }: Delivery = {}): Promise<unknown> => {
      const run = async (): Promise<unknown> =>
        activity(withoutInput ? { ...call, input: await reviewInput(client) } : call);
      if (quickIn) return unlessDeclined(client, quickIn, run);
      return watch && !Context.current().info.isLocal ? Heartbeats.current().covering({ watch, client }, run) : run();
    };
  const entries = Object.entries(activities).map(([name, activity]) => [name, deliver(activity as Activity)]);
  return Object.fromEntries(entries);
}
