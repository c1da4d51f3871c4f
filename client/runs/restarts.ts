/**
 * Which keys have been restarted. Retention deletes a key's first run before its later ones, and only the index can
 * find those. It answers ten queries a second, so starts share one listing for each job.
 */

import type { Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { partsOfRunId, restartPrefixOf } from '../../workflows/core/protocol/names.js';
import { everyItem } from '../lists/paging.js';
import { lacksIndex } from '../temporal/faults.js';
import { literal, search } from '../temporal/search.js';

const REFRESH_MS = 30_000;
/** The index is behind, and clocks differ, so each listing reaches back into the last. */
const OVERLAP_MS = 10 * 60_000;

interface Listing {
  atMs: number;
  /** The highest generation, by the part of its id after the slash. */
  generations: Map<string, number>;
}

function note({ generations }: Listing, runId: string): void {
  const { generation, name } = partsOfRunId(runId);
  generations.set(name, Math.max(generation, generations.get(name) ?? 0));
}

export class Restarts {
  readonly #listings: LRUCache<string, Listing>;

  constructor(context: { temporal: Client }) {
    this.#listings = new LRUCache<string, Listing>({
      max: 1000,
      ttl: REFRESH_MS,
      noDeleteOnStaleGet: true,
      noDeleteOnFetchRejection: true,
      async fetchMethod(job, last) {
        const listing = { atMs: Date.now(), generations: last?.generations ?? new Map() };
        const conditions = [
          `WorkflowId STARTS_WITH ${literal(restartPrefixOf(job))}`,
          last && `StartTime >= ${literal(new Date(last.atMs - OVERLAP_MS).toISOString())}`,
        ];
        try {
          for await (const run of everyItem((paging) => search(context, conditions, paging)))
            note(listing, run.workflowId);
        } catch (error) {
          if (!lacksIndex(error)) throw error;
        }
        return listing;
      },
    });
  }

  /** The highest generation that is known under any of these ids of a key's restart, or else 1. */
  async highest(job: string, runIds: string[]): Promise<number> {
    const { generations } = await this.#listings.forceFetch(job);
    return Math.max(...runIds.map((runId) => generations.get(partsOfRunId(runId).name) ?? 1));
  }

  async add(job: string, runId: string): Promise<void> {
    note(await this.#listings.forceFetch(job), runId);
  }
}
