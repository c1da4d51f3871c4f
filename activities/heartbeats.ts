import { CancelledFailure, CompleteAsyncError, Context } from '@temporalio/activity';
import { ActivityNotFoundError, type Client } from '@temporalio/client';
import type { ActivitySerializationContext, Payload } from '@temporalio/common';
import { ACCEPTED, SENT } from './stalls/protocol.js';
import { type StallWatch, sharedIntegers } from './stalls/watch.js';

export const HEARTBEAT_INTERVAL_MS = 2000;

/** What keeps an activity alive while users' code blocks the process, as `execSync` does. */
export interface StallCover {
  watch: StallWatch;
  client: Client;
}

/** What the worker would tell a codec about this activity's payloads. */
export function placeOf({ options: { namespace } }: Client, { info }: Context): ActivitySerializationContext {
  const { activityId, workflowExecution } = info;
  return { type: 'activity', namespace, workflowId: workflowExecution?.workflowId, activityId, isLocal: false };
}

/** As the worker would, since a codec cannot be handed to another thread. */
async function encode(client: Client, activity: Context, details: unknown): Promise<Payload[]> {
  const { payloadConverter, payloadCodecs } = client.options.loadedDataConverter;
  const place = placeOf(client, activity);
  let payloads = details === undefined ? [] : [payloadConverter.toPayload(details, place)];
  for (const codec of payloadCodecs) payloads = await codec.encode(payloads, place);
  return payloads;
}

/** One activity's heartbeats, which all carry its latest details, whoever sends them. */
export class Heartbeats {
  static readonly #all = new WeakMap<Context, Heartbeats>();
  static #count = 0;
  readonly #id = ++Heartbeats.#count;
  readonly #activity: Context;
  /** The other thread's heartbeats. */
  readonly #counts = sharedIntegers(2);
  /** The work under way, each with the time at which it must be over. */
  readonly #spans = new Set<{ untilMs: number }>();
  #cover?: StallCover;
  #carried: { details: unknown; payloads?: Promise<Payload[]> };
  #sent = false;

  private constructor(activity: Context) {
    this.#activity = activity;
    this.#carried = { details: activity.info.heartbeatDetails };
  }

  static current(): Heartbeats {
    const activity = Context.current();
    const heartbeats = Heartbeats.#all.get(activity) ?? new Heartbeats(activity);
    Heartbeats.#all.set(activity, heartbeats);
    return heartbeats;
  }

  /** Says whether a heartbeat with earlier details may still be on its way. */
  carry(details: unknown): boolean {
    this.#carried = { details };
    this.#cover?.watch.withdraw(this.#id);
    // Details that cannot be encoded fail the activity at its next heartbeat.
    this.#order().catch(() => {});
    return this.#sent || Atomics.load(this.#counts, SENT) > 0;
  }

  beat(): void {
    if (this.#activity.info.isLocal) return;
    this.#sent = true;
    this.#activity.heartbeat(this.#carried.details);
  }

  /** Beats until the work ends. While the process is blocked, it beats only until `timeoutMs` is over. */
  async during<Result>(work: () => Promise<Result>, timeoutMs = Infinity): Promise<Result> {
    const beating = setInterval(() => this.beat(), HEARTBEAT_INTERVAL_MS);
    const span = { untilMs: Date.now() + timeoutMs };
    this.#spans.add(span);
    try {
      await this.#order();
      return await work();
    } finally {
      clearInterval(beating);
      this.#spans.delete(span);
      this.#order().catch(() => {});
    }
  }

  /** Whether the activity should stop. The SDK's core also gives up on one whose heartbeats went round it. */
  get cancelled(): boolean {
    const { cancellationSignal, cancellationDetails } = this.#activity;
    return cancellationSignal.aborted && !(cancellationDetails?.timedOut && this.#wasCovered);
  }

  get #wasCovered(): boolean {
    return Atomics.load(this.#counts, ACCEPTED) > 0;
  }

  /** Tells the other thread what to send now, and for how long. */
  async #order(): Promise<void> {
    if (!this.#cover) return;
    const { watch, client } = this.#cover;
    if (this.#spans.size === 0) return watch.withdraw(this.#id);
    const carried = this.#carried;
    carried.payloads ??= encode(client, this.#activity, carried.details);
    const payloads = await carried.payloads;
    if (carried !== this.#carried) return this.#order();
    if (this.#spans.size === 0) return;
    const { namespace } = client.options;
    const untilMs = Math.min(...[...this.#spans].map(({ untilMs }) => untilMs));
    const request = { namespace, taskToken: Uint8Array.from(this.#activity.info.taskToken), details: { payloads } };
    watch.order(this.#id, { request, untilMs, counts: this.#counts });
  }

  /** Runs the whole activity so that a blocked process neither loses its result nor has its work done twice. */
  async covering<Result>(cover: StallCover, activity: () => Promise<Result>): Promise<Result> {
    this.#cover = cover;
    const { taskToken } = this.#activity.info;
    const { activity: server } = cover.client;
    const options = { serializationContext: placeOf(cover.client, this.#activity) };
    const sendDetails = (): Promise<void> => server.heartbeat(taskToken, this.#carried.details, options);
    // The core takes activities while the process is blocked. One that has timed out since is someone else's by now.
    if (cover.watch.stalledLately()) {
      await sendDetails().catch((error: unknown) => {
        if (error instanceof ActivityNotFoundError) throw new CompleteAsyncError();
        this.#sent = true;
      });
    }
    const running = activity();
    const [ended] = await Promise.allSettled([running]);
    if (!this.#wasCovered || (ended.status === 'rejected' && ended.reason instanceof CancelledFailure)) return running;
    // The core drops the result of an activity that it has given up on.
    try {
      if (ended.status === 'fulfilled') await server.complete(taskToken, ended.value, options);
      else await sendDetails().then(() => server.fail(taskToken, ended.reason, options));
    } catch {
      return running;
    }
    throw new CompleteAsyncError();
  }
}
