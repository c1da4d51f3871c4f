import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { type JSONRPCMessage, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { isObject } from '../../../workflows/core/values/json.js';
import type { McpCommand } from './address.js';
import { readMessage, type ServerHooks } from './read-message.js';

const GRACE_MS = 1000;
const DRAIN_MS = 250;
const STDERR_KEPT = 16_000;
const LONGEST_LINE = 10 * 2 ** 20;
const HAS_GROUPS = process.platform !== 'win32';

const running = new Set<ProcessTransport>();
process.once('exit', () => {
  for (const transport of running) transport.kill('SIGKILL');
});

/**
 * Stdio to a server that runs in a process group of its own. The SDK's transport signals only the process that it
 * started, so the server behind a wrapper such as `npx` outlives it.
 */
export class ProcessTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** How the process ended, once it has. */
  ending?: string;
  /** The end of what the process wrote to its standard error. */
  stderrTail = '';
  readonly #server: McpCommand;
  readonly #hooks: ServerHooks;
  #partLine = '';
  #child?: ChildProcess;
  #gone: Promise<void> = Promise.resolve();

  constructor(server: McpCommand, hooks: ServerHooks) {
    this.#server = server;
    this.#hooks = hooks;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.#server;
    const child = spawn(command, args, {
      env: { ...getDefaultEnvironment(), ...env },
      cwd,
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    this.#child = child;
    const report = (error: Error): void => this.onerror?.(error);
    child.on('error', report);
    child.stdin?.on('error', report);
    child.stdout?.setEncoding('utf8').on('data', (text: string) => this.#read(text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.stderrTail = (this.stderrTail + text).slice(-STDERR_KEPT);
      this.#hooks.onStderr?.(text);
    });
    if (child.pid !== undefined) this.#gone = this.#follow(child);
    await once(child, 'spawn');
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(serializeMessage(message));
  }

  /** Closes the server's input, as the protocol asks, and then insists. */
  async close(): Promise<void> {
    this.#child?.stdin?.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await Promise.race([this.#gone, delay(GRACE_MS, undefined, { ref: false })]);
      this.kill(signal);
    }
    await this.#gone;
  }

  kill(signal: NodeJS.Signals): void {
    const pid = this.#child?.pid;
    if (pid === undefined || !running.has(this)) return;
    try {
      process.kill(HAS_GROUPS ? -pid : pid, signal);
    } catch {
      // The group is empty already.
    }
  }

  /** The client checks the shape of every message. The SDK's `ReadBuffer` would do so a second time. */
  #read(text: string): void {
    const lines = text.split('\n');
    lines[0] = this.#partLine + lines[0];
    if (lines[0].length > LONGEST_LINE) {
      this.ending ??= 'sent a message of more than 10 MiB';
      this.#partLine = '';
      this.kill('SIGKILL');
      return;
    }
    this.#partLine = lines.pop() ?? '';
    for (const line of lines) {
      try {
        const message = readMessage(line, this.#hooks);
        if (isObject(message) && message.jsonrpc === '2.0') this.onmessage?.(message as JSONRPCMessage);
      } catch (error) {
        // Servers print banners and logs among their messages.
        this.onerror?.(error as Error);
      }
    }
  }

  async #follow(child: ChildProcess): Promise<void> {
    running.add(this);
    const drained = new Promise((resolve) => child.once('close', resolve));
    await new Promise((resolve) => child.once('exit', resolve));
    this.ending ??= child.signalCode ? `was ended by ${child.signalCode}` : `exited with code ${child.exitCode}`;
    // Whatever the process left behind would keep its pipes open, and calls waiting.
    this.kill('SIGKILL');
    running.delete(this);
    await Promise.race([drained, delay(DRAIN_MS, undefined, { ref: false })]);
    for (const pipe of child.stdio) pipe?.destroy();
    this.onclose?.();
  }
}
