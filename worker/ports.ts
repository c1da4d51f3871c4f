import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { CountersignError } from '../workflows/core/values/error.js';

export const LOOPBACK = '127.0.0.1';

/** The port, if it is free now. For 0, any free port. `purpose` names it in the error. */
export async function freePort(port: number, purpose: string, host = LOOPBACK): Promise<number> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new CountersignError('invalid_option', `The port for ${purpose} must be from 0 to 65535, not ${port}.`);
  }
  const probe = createServer((socket) => socket.destroy()).listen(port, host);
  await once(probe, 'listening').catch((cause: NodeJS.ErrnoException) => {
    throw cause.code === 'EADDRINUSE'
      ? new CountersignError('port_in_use', `Port ${port}, for ${purpose}, is in use. Free it or choose another.`)
      : new CountersignError('invalid_option', `Cannot listen for ${purpose}: ${cause.message}`, { cause });
  });
  const bound = (probe.address() as AddressInfo).port;
  await once(probe.close(), 'close');
  return bound;
}
