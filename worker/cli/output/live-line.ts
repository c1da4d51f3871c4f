import { tell } from './terminal.js';

const { stderr } = process;
const redraws = stderr.isTTY && process.env.TERM !== 'dumb';

/** The last line of a terminal, drawn again as things change. Elsewhere it is left out, or logged every `logMs`. */
export class LiveLine {
  #shown = '';
  readonly #timer: NodeJS.Timeout | undefined;

  constructor(text: () => string, logMs?: number) {
    const everyMs = redraws ? 100 : logMs;
    this.#timer = everyMs ? setInterval(() => this.#draw(text()), everyMs).unref() : undefined;
  }

  /** `write` prints lines that stay. */
  above(write: () => void): void {
    if (redraws && this.#shown) {
      stderr.write('\r\x1b[K');
      this.#shown = '';
    }
    write();
  }

  close(): void {
    this.above(() => clearInterval(this.#timer));
  }

  #draw(text: string): void {
    if (text === this.#shown) return;
    this.#shown = text;
    if (redraws) stderr.write(`\r${text.slice(0, (stderr.columns || 80) - 1)}\x1b[K`);
    else tell(text);
  }
}
