import type { CallToolResult } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { ActionRecord } from '../../workflows/core/protocol/record.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { shorten, sizeInBytes } from '../../workflows/core/values/json.js';
import { isNestedWithin } from '../../workflows/core/values/nesting.js';

/** What the upstream said to an approved call: a result, which may be marked `isError`, or a protocol error. */
export type UpstreamReply = { result: CallToolResult } | { error: { code: number; message: string; data?: unknown } };

const KEPT_BYTES = 64 * 2 ** 20;
/** A character takes up to six bytes in JSON. */
const EXCERPT_LENGTH = Math.floor(BOUNDS.valueBytes / 8);

function excerptOf(reply: UpstreamReply): UpstreamReply {
  if ('error' in reply)
    return { error: { code: reply.error.code, message: shorten(reply.error.message, EXCERPT_LENGTH) } };
  const { content, isError, structuredContent } = reply.result;
  const text = content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
  const notice = `The call ran${isError ? ' and reported an error' : ''}, but its result was too large to keep. Do not repeat it for that. The result began:`;
  return {
    result: {
      content: [notice, shorten(text, EXCERPT_LENGTH)].map((part) => ({ type: 'text', text: part })),
      // Clients refuse a success that lacks the structured content which its tool declares.
      isError: isError || structuredContent !== undefined,
      _meta: { 'countersign/shortened': true },
    },
  };
}

/** The record gets each reply without secrets and within its limits. Where that changed it, the original stays here. */
export class KeptReplies {
  readonly #originals = new LRUCache<string, UpstreamReply>({ maxSize: KEPT_BYTES, sizeCalculation: sizeInBytes });
  readonly #mask: (text: string) => string;

  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  toRecord(idempotencyKey: string, reply: UpstreamReply): UpstreamReply {
    const masked = JSON.stringify(reply, (key, part: unknown) =>
      typeof part === 'string' && key !== 'type' ? this.#mask(part) : part,
    );
    const copy = JSON.parse(masked) as UpstreamReply;
    const fits = Buffer.byteLength(masked) <= BOUNDS.valueBytes && isNestedWithin(BOUNDS.nesting - 1, copy);
    if (!fits || masked !== JSON.stringify(reply)) this.#originals.set(idempotencyKey, reply);
    return fits ? copy : excerptOf(copy);
  }

  /** Nothing where a person settled an unknown outcome as done. */
  of({ idempotencyKey, result }: ActionRecord): UpstreamReply | undefined {
    return this.#originals.get(idempotencyKey) ?? ((result ?? undefined) as UpstreamReply | undefined);
  }
}
