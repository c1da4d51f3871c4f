import type { Logger } from 'pino';

/**
 * Logs what users' code throws where nobody can catch it, and goes on. Ending the process would cut off other runs'
 * actions. For a process that Countersign owns: in any other, its owner decides.
 */
export function outliveStrayErrors(log: Logger): void {
  process.on('unhandledRejection', (error) => log.error({ error }, 'A promise was rejected, and nothing handled that'));
  process.on('uncaughtException', (error) => log.error({ error }, 'An error was thrown, and nothing caught it'));
  // Otherwise a log that cannot be written would report that to itself for ever.
  process.stderr.on('error', () => {});
}
