/** Names of locks and values of `by` can be personal data, so they reach a keeper only through the codec. */

import type { Client } from '@temporalio/client';
import type { Payload, SerializationContext } from '@temporalio/common';
import { KEEPERS, type Sealed } from '../../workflows/core/protocol/keeper.js';
import { shortHash } from '../../workflows/core/values/hash.js';
import { decodePayload } from '../temporal/decode-payload.js';

const PLAIN = '=';

const placeOf = ({ options }: Client): SerializationContext => ({
  type: 'workflow',
  namespace: options.namespace,
  workflowId: KEEPERS.queue,
});

const base64 = (bytes: Uint8Array | null | undefined): string => Buffer.from(bytes ?? []).toString('base64');

export async function seal(temporal: Client, name: string): Promise<Sealed> {
  const { payloadCodecs, payloadConverter } = temporal.options.loadedDataConverter;
  const id = shortHash(name);
  if (payloadCodecs.length === 0) return { id, label: PLAIN + name };
  let payloads = [payloadConverter.toPayload(name)];
  for (const codec of payloadCodecs) payloads = await codec.encode(payloads, placeOf(temporal));
  const [{ data, metadata }] = payloads as [Payload];
  const parts = Object.entries(metadata ?? {}).map(([key, value]) => [key, base64(value)]);
  return { id, label: JSON.stringify([base64(data), ...parts]) };
}

export async function unseal(temporal: Client, label: string): Promise<string> {
  if (label.startsWith(PLAIN)) return label.slice(PLAIN.length);
  const [data, ...parts] = JSON.parse(label) as [string, ...[string, string][]];
  const metadata = Object.fromEntries(parts.map(([key, value]) => [key, Buffer.from(value, 'base64')]));
  const payload = { data: Buffer.from(data, 'base64'), metadata };
  return decodePayload<string>(temporal, payload, placeOf(temporal)).catch(() => '(sealed by another codec)');
}
