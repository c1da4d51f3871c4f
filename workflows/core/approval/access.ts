/** Who may read what. A job's run is about one thing, but each request of a team's own workflow stands alone. */

import type { RequestRecord, RunRecord } from '../protocol/record.js';
import { isAmong, normalise, type Person } from '../values/people.js';

type Parties = Pick<RequestRecord, 'approvers' | 'requester' | 'onBehalfOf' | 'barred'>;

export const isJobRun = ({ key }: Pick<RunRecord, 'key'>): boolean => key !== undefined;

/** A memo of 0.1.0 names the workflow's last requester for every request, but bars the right one. */
export const requesterOf = ({ barred, requester }: Parties): string | undefined => barred ?? requester;

/** An agent, and the person whom it acts for, have both asked. */
export const requestersOf = ({ requester, onBehalfOf }: Pick<RunRecord, 'requester' | 'onBehalfOf'>): string[] =>
  [requester, onBehalfOf].filter((name) => name !== undefined);

export const isBarred = ({ barred, onBehalfOf }: Pick<Parties, 'barred' | 'onBehalfOf'>, name: string): boolean =>
  barred !== undefined && (name === barred || name === onBehalfOf);

/** Whoever asked for a job's run may call it off. A team's own workflow is about more than one request. */
export const mayWithdraw = (record: Pick<RunRecord, 'key' | 'requester' | 'onBehalfOf'>, { name }: Person): boolean =>
  isJobRun(record) && requestersOf(record).includes(normalise(name));

/** Whether the person is asked, or asked for it. */
export const isPartyTo = (request: Parties, person: Person): boolean =>
  isAmong(person, request.approvers) || requesterOf(request) === normalise(person.name);

/** A team's own workflow has a requester only if all of its requests have the same. */
export function sharedRequester(requests: Pick<RequestRecord, 'requester'>[]): string | undefined {
  const first = requests[0]?.requester;
  return requests.every(({ requester }) => requester === first) ? first : undefined;
}

/** `onBehalfOf` may rest on an agent's word, so it makes nobody a reader. */
export function mayRead(record: Pick<RunRecord, 'requester' | 'requests'>, person: Person): boolean {
  return normalise(person.name) === record.requester || record.requests.some((request) => isPartyTo(request, person));
}

/** The part of a record that this person may read, if there is one. */
export function readableBy(record: RunRecord, person: Person): RunRecord | undefined {
  if (!mayRead(record, person)) return undefined;
  if (isJobRun(record)) return record;
  const requests = record.requests.filter((request) => isPartyTo(request, person));
  const ids = new Set(requests.map(({ id }) => id));
  const answers = record.answers.filter(({ requestId }) => ids.has(requestId));
  return { ...record, requests, answers, requester: sharedRequester(requests) };
}
