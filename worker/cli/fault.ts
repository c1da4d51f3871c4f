import { CommanderError } from 'commander';
import { CountersignError, type ErrorCode } from '../../workflows/core/values/error.js';
import { EXIT, EXIT_BY_ERROR } from './exit-codes.js';
import { plain, plainJson, print, tell } from './output/terminal.js';

export interface Fault {
  code: string;
  message: string;
  exitCode: number;
}

export const badOption = (message: string, options?: ErrorOptions): CountersignError =>
  new CountersignError('invalid_option', message, options);

export const isFault = (error: unknown, code: ErrorCode): boolean => faultOf(error).code === code;

export function faultOf(error: unknown): Fault {
  if (error instanceof CommanderError) {
    return { code: 'invalid_option', message: error.message.replace(/^error: /, ''), exitCode: EXIT.badInput };
  }
  // By name, since a job file may have loaded another copy of the class.
  if (error instanceof Error && error.name === 'CountersignError') {
    const { code, message } = error as CountersignError;
    return { code, message, exitCode: EXIT_BY_ERROR[code] };
  }
  const cause = error instanceof Error && error.cause instanceof Error ? `: ${error.cause.message}` : '';
  const message = error instanceof Error ? error.message : String(error);
  return { code: 'unexpected', message: message + cause, exitCode: EXIT.unexpected };
}

/** Prints why the command stopped, and returns its exit code. */
export function reportFault(error: unknown, json: boolean): number {
  if (error instanceof CommanderError && /^commander\.(help|version)/.test(error.code)) {
    return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
  }
  const { code, message, exitCode } = faultOf(error);
  tell(`error: ${message.split(/\r?\n/).map(plain).join('\n  ')}`);
  if (code === 'unexpected' && error instanceof Error) {
    tell(
      ...(error.stack ?? '')
        .split('\n')
        .filter((line) => line.startsWith('    at '))
        .map(plain),
    );
  }
  if (json) print(plainJson({ error: { code, message } }));
  return exitCode;
}
