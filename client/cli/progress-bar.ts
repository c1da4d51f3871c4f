import { tell } from './terminal.js';

const WIDTH = 24;

/** A bar on standard error. Where that is not a terminal, it is a line every ten seconds. */
export class ProgressBar {
  #done = 0;
  #shown = '';
  readonly #label: string;
  readonly #total: number | undefined;
  readonly #timer = setInterval(() => this.#draw(), process.stderr.isTTY ? 100 : 10_000).unref();

  constructor(label: string, total: number | undefined) {
    this.#label = label;
    this.#total = total;
  }

  /** Counts one more. `write` prints above the bar. */
  advance(write?: () => void): void {
    this.#done += 1;
    if (!write) return;
    this.#erase();
    write();
  }

  close(): void {
    clearInterval(this.#timer);
    this.#erase();
  }

  #erase(): void {
    if (!process.stderr.isTTY || !this.#shown) return;
    process.stderr.write('\r\x1b[K');
    this.#shown = '';
  }

  #draw(): void {
    const total = this.#total;
    const filled = Math.min(WIDTH, Math.floor((WIDTH * this.#done) / (total ?? 1)));
    const bar = total ? `${'█'.repeat(filled)}${'░'.repeat(WIDTH - filled)} ` : '';
    const text = `${this.#label} ${bar}${this.#done}${total ? ` of ${total}` : ''}`;
    if (text === this.#shown) return;
    this.#shown = text;
    if (process.stderr.isTTY) process.stderr.write(`\r${text.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    else tell(text);
  }
}
