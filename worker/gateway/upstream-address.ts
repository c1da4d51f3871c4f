import type { McpAddress } from '../../activities/agents/mcp/address.js';
import { CountersignError } from '../../workflows/core/values/error.js';

const wrong = (message: string): CountersignError => new CountersignError('invalid_option', message);

function splitAt(separator: string, text: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text.trim(), undefined] : [text.slice(0, at).trim(), text.slice(at + 1)];
}

/**
 * The upstream as the command line gives it. A command gets only the variables that are named, since the gateway's
 * own include the credentials for Temporal, with which anything can be approved.
 */
export function upstreamOf(
  [first = '', ...args]: string[],
  { env = [], header = [] }: { env?: string[]; header?: string[] },
  variables: NodeJS.ProcessEnv,
): McpAddress {
  const read = (name: string): string => {
    const value = variables[name];
    if (value === undefined) throw wrong(`The environment variable ${name} is not set.`);
    return value;
  };

  if (!/^\s*[a-z]+:\/\//i.test(first)) {
    if (header.length > 0) throw wrong('--header goes with a URL. For a command, use --env.');
    const pairs = env.map((text) => splitAt('=', text)).map(([name, value]) => [name, value ?? read(name)]);
    return { command: first, args, env: Object.fromEntries(pairs) };
  }

  if (env.length > 0) throw wrong('--env goes with a command. For a URL, use --header.');
  if (args.length > 0) throw wrong('Nothing may follow the URL of the server.');
  const pairs = header.map((text) => {
    const [name, value] = splitAt(':', text);
    if (value === undefined) throw wrong('Write a header as "Name: value".');
    return [name, value.replace(/\$\{(\w+)\}/g, (_all, variable: string) => read(variable))];
  });
  return { url: first.trim(), headers: Object.fromEntries(pairs) };
}
