export type ErrorCode =
  | 'invalid_definition'
  | 'invalid_input'
  | 'invalid_option'
  | 'key_conflict'
  | 'restart_refused'
  | 'not_found'
  | 'no_worker'
  | 'unreachable'
  | 'port_in_use'
  | 'not_set_up';

/** A fault that the caller can fix. The message names the cause; match on `code`. */
export class CountersignError extends Error {
  override readonly name = 'CountersignError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
