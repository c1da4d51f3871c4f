import { Context } from '@temporalio/activity';

export const HEARTBEAT_INTERVAL_MS = 2000;

/** One activity's heartbeats, which all carry its latest details, whoever sends them. */
export class Heartbeats {
  static readonly #all = new WeakMap<Context, Heartbeats>();
  readonly #activity: Context;
  #details: unknown;
  #sent = false;

  private constructor(activity: Context) {
    this.#activity = activity;
  }

  static current(): Heartbeats {
    const activity = Context.current();
    const heartbeats = Heartbeats.#all.get(activity) ?? new Heartbeats(activity);
    Heartbeats.#all.set(activity, heartbeats);
    return heartbeats;
  }

  /** Says whether a heartbeat with earlier details may still be on its way. */
  carry(details: unknown): boolean {
    this.#details = details;
    return this.#sent;
  }

  beat(): void {
    if (this.#activity.info.isLocal) return;
    this.#sent = true;
    this.#activity.heartbeat(this.#details);
  }

  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    const beating = setInterval(() => this.beat(), HEARTBEAT_INTERVAL_MS);
    try {
      return await work();
    } finally {
      clearInterval(beating);
    }
  }
}
