import { mendToolList } from './odd-tools.js';
import { parseMessage } from './quoted-numbers.js';

export interface ServerHooks {
  onStderr?(text: string): void;
  /** Hears of a listed tool that cannot be used. */
  warn?(message: string): void;
}

/** Every message from a server comes through here, before the SDK sees it. */
export function readMessage(text: string, { warn }: ServerHooks): unknown {
  const message = parseMessage(text);
  mendToolList(message, warn);
  return message;
}
