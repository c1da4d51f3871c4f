import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import type { Payload, PayloadCodec } from '@temporalio/common';

const key = Buffer.from(process.env.PAYLOAD_KEY ?? '', 'base64');
const ENCODING = Buffer.from('binary/encrypted');

function seal({ metadata, data }: Payload): Payload {
  const iv = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, iv);
  const sealed = Buffer.concat([cipher.update(data ?? new Uint8Array()), cipher.final()]);
  return {
    metadata: { encoding: ENCODING, inner: metadata?.encoding as Uint8Array, iv, tag: cipher.getAuthTag() },
    data: sealed,
  };
}

function open(payload: Payload): Payload {
  const { encoding, inner, iv, tag } = payload.metadata ?? {};
  if (!encoding || !inner || !iv || !tag || !ENCODING.equals(encoding)) return payload;
  const decipher = createDecipheriv('aes-256-gcm', key, iv).setAuthTag(tag);
  const data = Buffer.concat([decipher.update(payload.data ?? new Uint8Array()), decipher.final()]);
  return { metadata: { encoding: inner }, data };
}

export const codec: PayloadCodec = {
  encode: async (payloads) => payloads.map(seal),
  decode: async (payloads) => payloads.map(open),
};

export default codec;
