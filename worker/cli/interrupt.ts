import { EXIT } from './exit-codes.js';

/** On Ctrl-C, says what became of the work and ends the process. */
export function onInterrupt(farewell: () => void): void {
  process.once('SIGINT', () => {
    farewell();
    process.exit(EXIT.interrupted);
  });
}
