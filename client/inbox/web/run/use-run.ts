import { openRequests } from '../../../../workflows/core/approval/request.js';
import type { RunView } from '../../api-types.js';
import { type Loaded, useApi } from '../api.js';

const WHILE_WAITING_MS = 3000;
const WHILE_MOVING_MS = 1000;

function refreshAfterMs({ record }: RunView): number | undefined {
  if (openRequests(record).length > 0) return WHILE_WAITING_MS;
  return record.endedAt ? undefined : WHILE_MOVING_MS;
}

/** Follows a run until it is over. This makes no list requests. */
export const useRun = (runId: string | null): Loaded<RunView> =>
  useApi(`/api/run?id=${encodeURIComponent(runId ?? '')}`, refreshAfterMs);
