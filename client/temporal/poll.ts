import { setTimeout as sleep } from 'node:timers/promises';

/** Looks at once, and again after each wait, until it finds something. Gives nothing if the waits run out. */
export async function poll<Found>(
  waitsMs: number[],
  look: (isFirst: boolean) => Promise<Found | undefined | null | false>,
  signal?: AbortSignal,
): Promise<Found | undefined> {
  let found = await look(true);
  for (const waitMs of waitsMs) {
    if (found) break;
    await sleep(waitMs, undefined, { signal });
    found = await look(false);
  }
  return found || undefined;
}
