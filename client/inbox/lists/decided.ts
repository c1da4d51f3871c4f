/**
 * Finds finished runs. The index matches a whole key or id, a job, a status, a person and dates. Only part of a text is
 * looked for here, in the index's own pages.
 */

import { z } from 'zod';
import { isPartyTo } from '../../../workflows/core/approval/access.js';
import { WORKFLOWS } from '../../../workflows/core/protocol/names.js';
import { normalise } from '../../../workflows/core/values/people.js';
import { createJobNames, type Search } from '../../lists/job-names.js';
import { jobOf, summaryOf } from '../../lists/lists.js';
import { startMemoOf } from '../../runs/executions.js';
import { listedRequests } from '../../runs/interrupted.js';
import { explained } from '../../temporal/faults.js';
import { type Listed, search as searchIndex } from '../../temporal/search.js';
import type { Countersign, Page, RunSummary } from '../../types.js';
import { conditionsOf, exactly } from './conditions.js';
import { createEndingCheck } from './ending-check.js';
import { type ListFilter, matcherOf, placeOf, tokenOf } from './query.js';

/** After this long a call gives what it has, with a token to go on from. */
const SEARCH_MS = 2000;
const READS_AT_ONCE = 20;
const MOST_ROWS = 100;

/** A page of the index, and the last run that was looked at on it. */
const Place = z.object({ pageToken: z.string().optional(), after: z.string().optional() });

/** The memo keeps the last request that was open. */
function textOf(run: Listed, { reader }: ListFilter): string {
  const requests = listedRequests(run).filter(
    (request) => !reader || run.type === WORKFLOWS.job || isPartyTo(request, reader),
  );
  const asked = requests.flatMap(({ question, about }) => [question, about]);
  return normalise([run.workflowId, jobOf(run), startMemoOf(run)?.requester, ...asked].join('\n'));
}

/** @param turn Waits for a turn to make one list request. */
export function createDecidedList(
  client: Countersign,
  turn: () => Promise<void>,
): (filter: ListFilter) => Promise<Page<RunSummary>> {
  const search: Search = async (conditions, paging) => {
    await turn();
    return searchIndex(client, conditions, paging).catch((error: unknown) => Promise.reject(explained(error)));
  };
  const jobNames = createJobNames(search);
  const fits = createEndingCheck(client);

  /** Walks the index from `pageToken` until the page is full, or the time is up. */
  async function walk(conditions: (string | undefined)[], filter: ListFilter): Promise<Page<RunSummary>> {
    const wanted = Math.min(filter.pageSize, MOST_ROWS);
    const pageSize = filter.search ? 1000 : filter.status || filter.person ? 200 : wanted;
    const hasWords = matcherOf(filter.search);
    const isCandidate = (run: Listed): boolean =>
      !startMemoOf(run)?.settles && (!filter.search || hasWords(textOf(run, filter)));
    const endMs = performance.now() + SEARCH_MS;
    const items: RunSummary[] = [];
    const isDone = (): boolean => items.length === wanted || performance.now() > endMs;
    let { pageToken, after } = filter.pageToken ? placeOf(Place, filter.pageToken) : {};
    do {
      const page = await search(conditions, { pageSize, pageToken });
      const left = page.items.slice(page.items.findIndex(({ runId }) => runId === after) + 1).filter(isCandidate);
      while (left.length > 0) {
        const some = left.splice(0, Math.min(READS_AT_ONCE, wanted - items.length));
        const fitting = await Promise.all(some.map((run) => fits(run, filter)));
        items.push(...some.filter((_, index) => fitting[index]).map(summaryOf));
        if (left.length > 0 && isDone())
          return { items, nextPageToken: tokenOf({ pageToken, after: some.at(-1)?.runId }) };
      }
      [pageToken, after] = [page.nextPageToken, undefined];
    } while (pageToken && !isDone());
    return { items, nextPageToken: pageToken && tokenOf({ pageToken }) };
  }

  return async (filter) => {
    const { job, search: text } = filter;
    const known = job || text ? await jobNames() : [];
    const jobs = known.filter((name) => !job || name.toLowerCase() === job.toLowerCase());
    const conditions = conditionsOf(filter, jobs);
    const exact = text && (await exactly(search, text, jobs, conditions));
    return walk([...conditions, exact], exact ? { ...filter, search: undefined } : filter);
  };
}
