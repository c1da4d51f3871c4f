import type { Countersign } from '../../client/types.js';
import type { ServerOptions } from './options.js';

/** Loads Temporal's client only now, which keeps `--help` and a usage fault quick. */
export async function withClient(options: ServerOptions, work: (client: Countersign) => Promise<void>): Promise<void> {
  const { connect } = await import('../../client/connect.js');
  const client = await connect({ address: options.address, namespace: options.namespace });
  try {
    await work(client);
  } finally {
    await client.close();
  }
}
