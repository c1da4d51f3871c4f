import { type Command, InvalidArgumentError } from 'commander';
import { normalise } from '../../workflows/core/values/people.js';

export interface ServerOptions {
  address?: string;
  namespace?: string;
}

export interface CommonOptions extends ServerOptions {
  json?: boolean;
}

export interface SenderOptions {
  as?: string;
  group?: string[];
}

export function addServerOptions(command: Command): Command {
  return command
    .option('--address <host:port>', 'the Temporal server (default: TEMPORAL_ADDRESS, or 127.0.0.1:7233)', nonBlank)
    .option('--namespace <name>', 'its namespace (default: TEMPORAL_NAMESPACE, or default)', nonBlank);
}

export function addCommonOptions(command: Command): Command {
  return addServerOptions(command.option('--json', 'print JSON'));
}

export const RUN_ID = "a run's id, or the id of one of its requests";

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

export function nonBlank(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It is empty.');
  return text.trim();
}

export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** `finance` and `group:finance` are one group. */
export const groups = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  nonBlank(text.replace(/^\s*group\s*:/i, '')),
];

/** `Send-Back`, `send back` and `send_back` are one choice. */
export function oneOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = choices.find((known) => known === normalise(text).replace(/[\s-]+/g, '_'));
    if (choice) return choice;
    throw new InvalidArgumentError(`Choose one of ${choices.join(', ').replaceAll('_', '-')}.`);
  };
}

const DAY_MS = 86_400_000;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d))?$/;

/** A day in UTC, or a time with its zone. A range that ends with a day includes that day. */
export function moment(side: 'start' | 'end'): (text: string) => Date {
  return (text) => {
    const [, day = '', time, zone] = MOMENT.exec(text.trim().toUpperCase()) ?? [];
    const midnight = new Date(`${day}T00:00Z`);
    const date = time
      ? new Date(`${day}T${time}${zone}`)
      : new Date(midnight.getTime() + (side === 'end' ? DAY_MS : 0));
    // Date reads February 30 as a day in March.
    if (day && date.toJSON() && midnight.toJSON()?.startsWith(day)) return date;
    throw new InvalidArgumentError(
      'Give a day in UTC, as 2027-01-31, or a time with its zone, as 2027-01-31T09:00+01:00.',
    );
  };
}

export function addRangeOptions(command: Command): Command {
  return command
    .option('--from <date>', 'runs that started on or after this day (UTC) or time', moment('start'))
    .option('--to <date>', 'runs that started up to the end of this day (UTC), or before this time', moment('end'));
}
