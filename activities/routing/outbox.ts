import { randomUUID } from 'node:crypto';
import { BATCH_ENTRIES, type Batch, type Entry } from '../../workflows/core/routing/messages.js';

/** While the memory is unreachable, older entries than these are dropped. */
const BUFFERED_ENTRIES = 10_000;

/** The entries that the memory has not acknowledged yet. */
export class Outbox {
  readonly sender = randomUUID();
  #waiting: Entry[] = [];
  #unacknowledged?: Batch;
  #batches = 0;

  get size(): number {
    return this.#waiting.length + (this.#unacknowledged?.entries.length ?? 0);
  }

  add(entry: Entry): void {
    if (this.#waiting.push(entry) > BUFFERED_ENTRIES) this.#waiting.splice(0, BATCH_ENTRIES);
  }

  /** The same batch until it is acknowledged, because one whose reply was lost may have been counted. */
  next(): Batch | undefined {
    if (!this.#unacknowledged && this.#waiting.length > 0) {
      const entries = this.#waiting.splice(0, BATCH_ENTRIES);
      this.#unacknowledged = { sender: this.sender, number: ++this.#batches, entries };
    }
    return this.#unacknowledged;
  }

  acknowledge(): void {
    this.#unacknowledged = undefined;
  }

  /** What a memory that has counted batches up to this number does not hold. */
  after(lastCounted: number): Entry[] {
    const batch = this.#unacknowledged;
    return [...(batch && batch.number > lastCounted ? batch.entries : []), ...this.#waiting];
  }
}
