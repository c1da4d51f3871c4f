import pino, { type DestinationStream, type Level, type Logger } from 'pino';
import { environmentSecrets, HIDDEN, hideSecrets, SECRET_NAME } from '../../activities/secrets.js';
import { plain } from '../../client/plain-text.js';
import { CountersignError } from '../../workflows/core/values/error.js';

export interface LogOptions {
  /** `COUNTERSIGN_LOG_LEVEL` overrides it. The default is `warn`. */
  level?: Level | 'silent';
  /** The default is `text` if standard error is a terminal, and otherwise `json`. */
  format?: 'text' | 'json';
}

const MAX_DEPTH = 6;

/** Logs to standard error, since standard output is a command's result or the gateway's protocol. */
export function createLog(options: LogOptions = {}, stream: DestinationStream = process.stderr): Logger {
  const level = process.env.COUNTERSIGN_LOG_LEVEL?.trim().toLowerCase() || options.level || 'warn';
  const choices = [...Object.keys(pino.levels.values), 'silent'];
  if (!choices.includes(level)) {
    throw new CountersignError('invalid_option', `COUNTERSIGN_LOG_LEVEL is "${level}". Use ${choices.join(', ')}.`);
  }
  const format = options.format ?? (process.stderr.isTTY ? 'text' : 'json');
  const secrets = environmentSecrets();
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: {
        logMethod(values, write): void {
          write.apply(this, values.map((value) => withoutSecrets(value, secrets, 0)) as typeof values);
        },
      },
    },
    format === 'json' ? stream : { write: (line) => stream.write(asText(line)) },
  );
}

function withoutSecrets(value: unknown, secrets: string[], depth: number): unknown {
  const inner = (part: unknown): unknown => withoutSecrets(part, secrets, depth + 1);
  if (typeof value === 'string') return hideSecrets(value, secrets);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  if (depth > MAX_DEPTH || ArrayBuffer.isView(value)) return HIDDEN;
  if (Array.isArray(value)) return value.map(inner);
  // An HTTP library hangs the whole request on its error, and a Temporal failure holds payloads.
  const fields =
    value instanceof Error
      ? { name: value.name, message: value.message, stack: value.stack, cause: value.cause }
      : value;
  return Object.fromEntries(
    Object.entries(fields).map(([name, part]) => [name, SECRET_NAME.test(name) ? HIDDEN : inner(part)]),
  );
}

function asText(line: string): string {
  const { level, msg, error, failure, workflowId, taskQueue } = JSON.parse(line);
  const about = workflowId ?? taskQueue;
  const reason = error?.message ?? error ?? failure;
  return `${plain(`${level}: ${msg}${about ? ` (${about})` : ''}${reason ? `: ${reason}` : ''}`)}\n`;
}
