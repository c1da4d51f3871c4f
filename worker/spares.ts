const IDLE_MS = 10_000;

/** Things that are slow to start, kept for a while in case this process needs one again. */
export class Spares<Spare extends { end(): Promise<void> }> {
  readonly #expiries = new Map<Spare, NodeJS.Timeout>();

  take(): Spare | undefined {
    const [spare] = this.#expiries.keys();
    if (spare) this.forget(spare);
    return spare;
  }

  keep(spare: Spare): void {
    const expire = (): void => {
      this.forget(spare);
      void spare.end();
    };
    this.#expiries.set(spare, setTimeout(expire, IDLE_MS).unref());
  }

  forget(spare: Spare): void {
    clearTimeout(this.#expiries.get(spare));
    this.#expiries.delete(spare);
  }
}
