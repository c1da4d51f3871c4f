import { LiveLine } from './live-line.js';

const WIDTH = 24;

/** A bar on standard error. Where that is not a terminal, it is a line every ten seconds. */
export class ProgressBar {
  #done = 0;
  readonly #line: LiveLine;

  constructor(label: string, total: number | undefined) {
    this.#line = new LiveLine(() => {
      if (!total) return `${label} ${this.#done}`;
      const filled = Math.min(WIDTH, Math.floor((WIDTH * this.#done) / total));
      return `${label} ${'█'.repeat(filled)}${'░'.repeat(WIDTH - filled)} ${this.#done} of ${total}`;
    }, 10_000);
  }

  /** Counts one more. `write` prints above the bar. */
  advance(write?: () => void): void {
    this.#done += 1;
    if (write) this.#line.above(write);
  }

  close(): void {
    this.#line.close();
  }
}
