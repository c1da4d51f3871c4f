import { createLogUpdate } from 'log-update';
import { tell } from './terminal.js';

const redraws = process.stderr.isTTY && process.env.TERM !== 'dumb';
const draw = createLogUpdate(process.stderr, { showCursor: true });

/** The last line of a terminal, drawn again as things change. Elsewhere it is left out, or logged every `logMs`. */
export class LiveLine {
  readonly #timer: NodeJS.Timeout | undefined;

  constructor(text: () => string, logMs?: number) {
    let logged = '';
    const log = (): void => {
      if (text() !== logged) tell(text());
      logged = text();
    };
    if (redraws) this.#timer = setInterval(() => draw(text()), 100).unref();
    else if (logMs) this.#timer = setInterval(log, logMs).unref();
  }

  /** `write` prints lines that stay. */
  above(write: () => void): void {
    draw.clear();
    write();
  }

  close(): void {
    this.above(() => clearInterval(this.#timer));
  }
}
