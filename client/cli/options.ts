import { type Command, InvalidArgumentError } from 'commander';

export interface ServerOptions {
  address?: string;
  namespace?: string;
}

export interface CommonOptions extends ServerOptions {
  json?: boolean;
}

export function addServerOptions(command: Command): Command {
  return command
    .option('--address <host:port>', 'the Temporal server (default: TEMPORAL_ADDRESS, or 127.0.0.1:7233)')
    .option('--namespace <name>', 'its namespace (default: TEMPORAL_NAMESPACE, or default)');
}

export function addCommonOptions(command: Command): Command {
  return addServerOptions(command.option('--json', 'print JSON'));
}

/** A parser for an option's value. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const number = /^\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (number >= min && number <= max) return number;
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** Port 0 asks for any free port. */
export const port = wholeNumber(0, 65_535);
