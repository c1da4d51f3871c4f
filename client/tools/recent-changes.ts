import { LRUCache } from 'lru-cache';
import type { RunRecord } from '../../workflows/core/protocol/record.js';

/** The latest time at which a run's call may have changed something. */
export function lastActedMs({ action, requests }: RunRecord): number {
  if (!action || action.outcome === 'not_done') return Number.NEGATIVE_INFINITY;
  if (action.outcome === 'started') return Number.POSITIVE_INFINITY;
  // An unknown outcome has no end until it is settled, but people are asked about it as soon as the call is lost.
  return Date.parse(action.endedAt ?? requests.at(-1)?.openedAt ?? action.startedAt);
}

/** What this process knows first-hand of calls that acted. Lists of runs can be behind, and lack calls with no run. */
export class RecentChanges {
  readonly #runs = new LRUCache<string, number>({ max: 100 });
  #unrecordedMs = Number.NEGATIVE_INFINITY;
  #underWay = 0;

  noteRun(record: RunRecord): void {
    if (record.action && record.action.outcome !== 'started') this.#runs.set(record.runId, lastActedMs(record));
  }

  /** A call that has no run may have changed something, at any time up to now. */
  noteUnrecorded(): void {
    this.#unrecordedMs = Date.now();
  }

  async during<Result>(unrecordedCall: () => Promise<Result>): Promise<Result> {
    this.#underWay++;
    try {
      return await unrecordedCall();
    } finally {
      this.#underWay--;
      this.noteUnrecorded();
    }
  }

  anySince(timeMs: number, exceptRunId: string): boolean {
    if (this.#underWay > 0 || this.#unrecordedMs >= timeMs) return true;
    return [...this.#runs].some(([runId, actedMs]) => runId !== exceptRunId && actedMs >= timeMs);
  }
}
