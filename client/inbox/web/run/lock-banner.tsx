import type { VNode } from 'preact';
import type { RequestRecord, RunRecord } from '../../../../workflows/core/protocol/record.js';
import { heldUp, reveal } from '../../../../workflows/core/record/wording.js';
import { Banner } from '../parts.js';

/** Says so where an open request keeps other runs from a lock. */
export function LockBanner({ request, record }: { request: RequestRecord; record: RunRecord }): VNode | null {
  const held = heldUp(request, record);
  return held ? (
    <Banner tone="warn" title="It holds a lock">
      <p>{reveal(held)}</p>
    </Banner>
  ) : null;
}
