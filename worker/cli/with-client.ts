import { connect } from '../../client/connect.js';
import type { Countersign } from '../../client/types.js';
import type { ServerOptions } from './options.js';

export async function withClient(options: ServerOptions, work: (client: Countersign) => Promise<void>): Promise<void> {
  const client = await connect({ address: options.address, namespace: options.namespace });
  try {
    await work(client);
  } finally {
    await client.close();
  }
}
