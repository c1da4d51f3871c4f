import { apply } from '../../workflows/core/routing/apply.js';
import type { Batch, Cursor, Entry, News } from '../../workflows/core/routing/messages.js';
import { type Memory, newMemory } from '../../workflows/core/routing/state.js';
import { load } from '../../workflows/core/routing/storage.js';
import { Outbox } from './outbox.js';
import type { RemoteMemory } from './remote-memory.js';

/** A worker's copy of the memory: what the workflow has told it, and its own entries whether sent or not. */
export class MemoryCopy {
  memory: Memory = newMemory();
  #arrive = (): void => {};
  /** The first read has succeeded. */
  readonly arrived = new Promise<void>((resolve) => {
    this.#arrive = resolve;
  });
  readonly #remote: RemoteMemory;
  readonly #outbox = new Outbox();
  #cursor?: Cursor;
  /** What was acknowledged while a query was under way, which its answer may or may not hold. */
  #sentSinceAsking?: Batch[];

  constructor(remote: RemoteMemory) {
    this.#remote = remote;
  }

  get unsent(): number {
    return this.#outbox.size;
  }

  record(entry: Entry): void {
    apply(this.memory, entry);
    this.#outbox.add(entry);
  }

  /** Sends only what waits now, or a busy worker would never be done. One call at a time. */
  async send(): Promise<void> {
    for (let left = this.unsent; left > 0; ) {
      const batch = this.#outbox.next();
      if (!batch) return;
      await this.#remote.send(batch);
      this.#outbox.acknowledge();
      this.#sentSinceAsking?.push(batch);
      left -= batch.entries.length;
    }
  }

  /** Takes in what others have reported. One call at a time. */
  async read(): Promise<void> {
    const crossed: Batch[] = [];
    this.#sentSinceAsking = crossed;
    try {
      const news = await this.#remote.news({ sender: this.#outbox.sender, cursor: this.#cursor });
      if (news) this.#take(news, crossed);
      this.#arrive();
    } finally {
      this.#sentSinceAsking = undefined;
    }
  }

  #take(news: News, crossed: Batch[]): void {
    this.#cursor = news.cursor;
    if ('entries' in news) {
      for (const entry of news.entries) apply(this.memory, entry);
      return;
    }
    this.memory = load(news.memory);
    const missed = crossed.flatMap(({ number, entries }) => (number > news.lastCounted ? entries : []));
    for (const entry of [...missed, ...this.#outbox.after(news.lastCounted)]) apply(this.memory, entry);
  }
}
