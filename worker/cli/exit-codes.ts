import type { ErrorCode } from '../../workflows/core/values/error.js';

export const EXIT = {
  ok: 0,
  /** The command worked and the answer is no: an answer was refused, a run ended with nothing in effect. */
  no: 1,
  badInput: 2,
  /** Something that the command needs is missing: the server, a worker, a free port. */
  unavailable: 3,
  /** Nothing is known yet: an answer is queued, a run is still open. */
  unsettled: 4,
  /** Some of a run's actions stand and others do not, so a script must take it for neither success nor a clean no. */
  partly: 5,
  unexpected: 70,
  /** These two are what a shell reports for SIGINT and SIGPIPE. */
  interrupted: 130,
  outputClosed: 141,
} as const;

export const EXIT_BY_ERROR: Record<ErrorCode, number> = {
  invalid_definition: EXIT.badInput,
  invalid_input: EXIT.badInput,
  invalid_option: EXIT.badInput,
  key_conflict: EXIT.badInput,
  restart_refused: EXIT.badInput,
  not_found: EXIT.badInput,
  no_worker: EXIT.unavailable,
  unreachable: EXIT.unavailable,
  port_in_use: EXIT.unavailable,
  not_set_up: EXIT.unavailable,
};
