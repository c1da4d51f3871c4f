/** Searches, sorts and pages the requests that waited at one time. */

import { z } from 'zod';
import { requesterOf } from '../../../workflows/core/approval/access.js';
import { normalise, rolesOf } from '../../../workflows/core/values/people.js';
import type { PendingRequest } from '../../types.js';
import type { RequestList } from '../api-types.js';
import { type ListFilter, matcherOf, placeOf, tokenOf } from './query.js';

type Order = ListFilter['order'];
export type WaitingPage = Omit<RequestList, 'refreshAfterMs'>;

export interface Entry {
  request: PendingRequest;
  key: string;
  openedMs: number;
  /** What a search looks through. */
  text: string;
}

export const keyOf = (runId: string, id: string): string => `${runId}\n${id}`;

function entryOf(request: PendingRequest): Entry {
  const { runId, id, job, question, about, requester, openedAt } = request;
  const text = normalise([runId, id, job, question, about, requester].join('\n'));
  return { request, key: keyOf(runId, id), openedMs: Date.parse(openedAt), text };
}

const Place = z.tuple([z.number(), z.string()]);
type Place = z.output<typeof Place>;

const RANKS: Record<Order, (entry: Entry) => number> = {
  newest: ({ openedMs }) => -openedMs,
  oldest: ({ openedMs }) => openedMs,
  deadline: ({ request: { expiresAt } }) => (expiresAt ? Date.parse(expiresAt) : Number.MAX_SAFE_INTEGER),
};

const compare = ([rank, key]: Place, [otherRank, otherKey]: Place): number =>
  rank - otherRank || Number(key > otherKey) - Number(key < otherKey);

const isInvolved = ({ requester, onBehalfOf, votes, stage, editor }: PendingRequest, name: string): boolean =>
  [requester, onBehalfOf, editor, ...votes, ...(stage?.approvedBy ?? [])].includes(name);

function matching({ search, job, kind, person, from, to, reader }: ListFilter): (entry: Entry) => boolean {
  const hasWords = matcherOf(search);
  const [roles, self] = reader ? [rolesOf(reader), normalise(reader.name)] : [];
  const [jobName, name] = [job?.toLowerCase(), person && normalise(person)];
  return ({ request, openedMs, text }) =>
    (!roles || request.approvers.some((role) => roles.includes(role)) || requesterOf(request) === self) &&
    (!jobName || request.job.toLowerCase() === jobName) &&
    (!kind || request.kind === kind) &&
    (!name || isInvolved(request, name) || request.approvers.includes(name)) &&
    !(from && openedMs < from.getTime()) &&
    !(to && openedMs >= to.getTime()) &&
    hasWords(text);
}

export class Snapshot {
  #entries: Entry[] = [];
  #sorted: Partial<Record<Order, Entry[]>> = {};

  constructor(requests: PendingRequest[]) {
    this.update(requests);
  }

  /** These take the place of whatever their runs asked before. */
  update(requests: PendingRequest[]): void {
    const runIds = new Set(requests.map(({ runId }) => runId));
    // A run can move from one page of the index to the next while they are read.
    const fresh = new Map(requests.map(entryOf).map((entry) => [entry.key, entry]));
    this.#entries = [...this.#entries.filter(({ request }) => !runIds.has(request.runId)), ...fresh.values()];
    this.#sorted = {};
  }

  get size(): number {
    return this.#entries.length;
  }

  page(filter: ListFilter, isKept: (entry: Entry) => boolean = () => true): WaitingPage {
    const { order, pageSize, pageToken } = filter;
    const place = (entry: Entry): Place => [RANKS[order](entry), entry.key];
    this.#sorted[order] ??= this.#entries.toSorted((one, other) => compare(place(one), place(other)));
    const found = this.#sorted[order].filter(matching(filter)).filter(isKept);
    const after = pageToken ? placeOf(Place, pageToken) : undefined;
    const offset = after ? found.findLastIndex((entry) => compare(place(entry), after) <= 0) + 1 : 0;
    const shown = found.slice(offset, offset + pageSize);
    const decideMany = new Map<string, number>();
    for (const { request } of found) {
      if (request.decideMany) decideMany.set(request.job, (decideMany.get(request.job) ?? 0) + 1);
    }
    return {
      items: shown.map(({ request }) => request),
      nextPageToken: offset + pageSize < found.length ? tokenOf(place(shown.at(-1) as Entry)) : undefined,
      total: found.length,
      offset,
      decideMany: [...decideMany].map(([job, count]) => ({ job, count })),
    };
  }
}
