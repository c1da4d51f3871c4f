/** Reads a value from Temporal's raw replies, such as a history's events, as the SDK would have. */

import type { Client } from '@temporalio/client';
import type { Payload, SerializationContext } from '@temporalio/common';

/**
 * Undoes the client's codecs, the last first, and converts what is left. No payload gives `undefined`.
 *
 * @param context Where the payload was written. A codec may choose its key by that.
 */
export async function decodePayload<Value>(
  { options }: Client,
  payload: Payload | undefined,
  context: SerializationContext,
): Promise<Value> {
  const { payloadCodecs, payloadConverter } = options.loadedDataConverter;
  let decoded = payload;
  for (const codec of [...payloadCodecs].reverse()) if (decoded) [decoded] = await codec.decode([decoded], context);
  return (decoded && payloadConverter.fromPayload(decoded, context)) as Value;
}
