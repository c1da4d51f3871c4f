import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/worker/main.js', import.meta.url));

export interface LaunchOptions {
  env?: Record<string, string>;
  cwd?: string;
}

/** Starts the built command, with none of this process's settings. */
export function launch(args: string[], { env, cwd }: LaunchOptions = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|npm_|FORCE_COLOR$)/.test(name));
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...Object.fromEntries(inherited), ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
      child.emit('printed');
    });
  }
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));

  /** Waits until the command has printed this. */
  async function printed(pattern: RegExp): Promise<string[]> {
    for (let over = false; ; ) {
      const match = pattern.exec(output.stdout) ?? pattern.exec(output.stderr);
      if (match) return match;
      if (over) throw new Error(`The command ended without printing ${pattern}:\n${output.stdout}${output.stderr}`);
      over = await Promise.race([once(child, 'printed').then(() => false), ended.then(() => true)]);
    }
  }
  return { child, ended, printed };
}

export function countersign(args: string[], { input, ...options }: LaunchOptions & { input?: string } = {}) {
  const { child, ended } = launch(args, options);
  child.stdin.end(input);
  return ended;
}

export const jsonLines = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
