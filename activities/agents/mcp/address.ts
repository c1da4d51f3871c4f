import { existsSync } from 'node:fs';
import { z } from 'zod';
import { CountersignError } from '../../../workflows/core/values/error.js';

/** A server that runs as a child process and speaks over stdio. */
export interface McpCommand {
  command: string;
  args?: string[];
  /** Beside these, the server gets only what a program needs to start, such as `PATH` and `HOME`. */
  env?: Record<string, string | undefined>;
  cwd?: string;
}

/** A server that speaks streamable HTTP. */
export interface McpUrl {
  url: string;
  headers?: Record<string, string>;
}

export type McpAddress = McpCommand | McpUrl;

const CommandSchema = z.strictObject({
  command: z.string().min(1),
  args: z.array(z.string()).optional(),
  env: z.record(z.string(), z.string().optional()).optional(),
  cwd: z.string().optional(),
});

// `fetch` refuses these too, but with messages that quote the secret.
const UrlSchema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: 'must start with http:// or https://', abort: true })
    .refine((url) => !new URL(url).username && !new URL(url).password, 'must not hold a password; use a header'),
  headers: z
    .record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
      z
        .string()
        .trim()
        .regex(/^[\t\x20-\xff]*$/, 'must be one line of plain text'),
    )
    .optional(),
});

export function parseAddress(address: McpAddress): McpAddress {
  const parsed = (Object.hasOwn(address ?? {}, 'url') ? UrlSchema : CommandSchema).safeParse(address);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new CountersignError('invalid_definition', `The MCP server's address is wrong. ${faults.join('; ')}`);
}

/** Shorter values turn up in ordinary words. */
const MIN_SECRET_LENGTH = 6;

type Labelled = [label: string, value: string | undefined];

function settingsOf(address: McpAddress): Labelled[] {
  if ('url' in address) {
    const { pathname, search, searchParams } = new URL(address.url);
    const parts = [...pathname.split('/'), ...search.slice(1).split('&'), ...searchParams.values()];
    return [
      ...parts.map((part): Labelled => ['url', part]),
      ...Object.entries(address.headers ?? {}).map(([name, value]): Labelled => [`header ${name}`, value]),
    ];
  }
  return [
    ...Object.entries(address.env ?? {}).map(([name, value]): Labelled => [`env ${name}`, value]),
    ...(address.args ?? []).map((value, index): Labelled => [`argument ${index + 1}`, value]),
  ];
}

/** A secret is often quoted without its wrapping: `Bearer X`, `--token=X`, `postgres://user:X@host`. */
const formsOf = (value: string): (string | undefined)[] => [
  value,
  JSON.stringify(value).slice(1, -1),
  /\b(?:bearer|basic|token) (\S+)$/i.exec(value)?.[1],
  /^[\w-]+: *(\S+)$/.exec(value)?.[1],
  /=(.+)$/.exec(value)?.[1],
  ...Array.from(value.matchAll(/=([^&;\s]+)/g), (match) => match[1]),
  /:\/\/[^/:@]*:([^@]+)@/.exec(value)?.[1],
];

/**
 * Returns a function that hides the server's settings in a text that is about to be recorded. Any of them may be a
 * secret, except for the name of a flag and the path of a file that exists.
 */
export function secretMask(address: McpAddress): (text: string) => string {
  const labels = new Map<string, string>();
  for (const [label, value = ''] of settingsOf(address)) {
    for (const form of formsOf(value)) {
      if (form && form.length >= MIN_SECRET_LENGTH && !/^--[a-z-]+$/.test(form) && !existsSync(form)) {
        labels.set(form, `[${label}]`);
      }
    }
  }
  if (labels.size === 0) return (text) => text;
  const longestFirst = [...labels.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((form) => form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  return (text) => text.replace(pattern, (form) => labels.get(form) ?? '');
}
