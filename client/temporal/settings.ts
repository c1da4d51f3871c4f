/** Where Temporal is and how payloads are encoded: the same for clients and workers. */

import { resolve } from 'node:path';
import type { PayloadCodec } from '@temporalio/common';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { CountersignError } from '../../workflows/core/values/error.js';
import type { ConnectOptions } from '../types.js';

export interface Settings {
  connectionOptions: Pick<
    ReturnType<typeof loadClientConnectConfig>['connectionOptions'],
    'apiKey' | 'metadata' | 'tls'
  > & { address: string };
  namespace: string;
  payloadCodecs: PayloadCodec[];
}

async function codecFromEnvironment(): Promise<PayloadCodec | undefined> {
  const file = process.env.COUNTERSIGN_CODEC?.trim();
  if (!file) return undefined;
  const { importProjectFile } = await import('../import-project-file.js');
  const codec = await importProjectFile<Partial<PayloadCodec> & { default?: Partial<PayloadCodec> }>(resolve(file))
    .then((exported) => exported.default ?? exported)
    .catch((cause: Error) => {
      const message = `COUNTERSIGN_CODEC names ${file}, which did not load. ${cause.message.split('\n')[0]}`;
      throw new CountersignError('invalid_option', message, { cause });
    });
  if (codec.encode && codec.decode) return codec as PayloadCodec;
  throw new CountersignError('invalid_option', `The default export of ${file} must have encode() and decode().`);
}

function temporalSettings(): ReturnType<typeof loadClientConnectConfig> {
  try {
    return loadClientConnectConfig();
  } catch (cause) {
    const message = `Temporal's settings could not be read. ${(cause as Error).message}`;
    throw new CountersignError('invalid_option', message, { cause });
  }
}

export async function readSettings(options: ConnectOptions): Promise<Settings> {
  const { connectionOptions, namespace } = temporalSettings();
  const address = (options.address ?? connectionOptions.address)?.trim() || '127.0.0.1:7233';
  if (address.includes('/')) {
    throw new CountersignError(
      'invalid_option',
      `Temporal's address is HOST:PORT, such as 127.0.0.1:7233, not ${address}.`,
    );
  }
  const codec = options.codec ?? (await codecFromEnvironment());
  return {
    connectionOptions: { ...connectionOptions, address },
    namespace: (options.namespace ?? namespace)?.trim() || 'default',
    payloadCodecs: codec ? [codec] : [],
  };
}
