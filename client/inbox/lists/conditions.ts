/** A search among finished runs, in the language of Temporal's index. */

import { ATTRIBUTES, jobOfRun, runIdOf, storedRunIdsOf } from '../../../workflows/core/protocol/names.js';
import { ENDINGS, FULLY_LISTED, involvedToken, readerToken } from '../../../workflows/core/record/listing.js';
import { normalise } from '../../../workflows/core/values/people.js';
import type { Search } from '../../lists/job-names.js';
import { ofPerson, REQUEST_ID } from '../../lists/lists.js';
import { among, literal } from '../../temporal/search.js';
import type { ListFilter } from './query.js';

const { job: JOB, state: STATE, people: PEOPLE, requests: REQUESTS } = ATTRIBUTES;
const RESTARTS = Array.from({ length: 50 }, (_, index) => index + 2);

/** The index does not say how these ended: 0.1.0 began them, or Temporal closed them. */
const UNTOLD = `ExecutionStatus != 'Completed' OR ${PEOPLE.name} IS NULL OR ${PEOPLE.name} != ${literal(FULLY_LISTED)}`;

/** @param jobs The names that the filter's job has, in whatever letter case. */
export function conditionsOf(
  { job, status, person, from, to, reader }: ListFilter,
  jobs: string[],
): (string | undefined)[] {
  const otherEndings = ENDINGS.filter((ending) => ending !== 'completed').map(literal);
  const ended =
    status === 'completed' ? `${STATE.name} NOT IN (${otherEndings.join(', ')})` : `${STATE.name} = '${status}'`;
  return [
    job ? among(JOB.name, [job, ...jobs]) : `${JOB.name} IS NOT NULL`,
    `ExecutionStatus != 'Running' AND ExecutionStatus != 'ContinuedAsNew'`,
    from && `CloseTime >= ${literal(from.toISOString())}`,
    to && `CloseTime < ${literal(to.toISOString())}`,
    status && `(${ended} OR ${UNTOLD})`,
    person && `(${PEOPLE.name} = ${literal(involvedToken(normalise(person)))} OR ${UNTOLD})`,
    ofPerson(reader, readerToken),
  ];
}

/** The condition for the runs that have exactly this key, id or request, if any has. */
export async function exactly(
  search: Search,
  text: string,
  jobs: string[],
  conditions: (string | undefined)[],
): Promise<string | undefined> {
  const id = normalise(text);
  const asked = REQUEST_ID.test(id) ? ` OR ${REQUESTS.name} = ${literal(id)}` : '';
  const named = (runIds: string[]): string => `(${among('WorkflowId', runIds)}${asked})`;
  const firstRuns = [text, ...jobs.flatMap((job) => storedRunIdsOf(job, text, 1))];
  const { items } = await search([...conditions, named(firstRuns)], {});
  const found = [...new Set(items.map(({ workflowId }) => jobOfRun(workflowId)))];
  const restarts = found.flatMap((job) => RESTARTS.map((generation) => runIdOf(job, text, generation)));
  return found.length > 0 ? named([...firstRuns, ...restarts]) : undefined;
}
