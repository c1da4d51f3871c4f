/** The top of a request's page: the ways to the list and its other requests, and what came of the last answer. */

import type { VNode } from 'preact';
import { lapseOf, obstacleOf } from '../../../../workflows/core/record/hindsight.js';
import {
  OBSTACLES,
  RUN_STATUSES,
  requestPath,
  reveal,
  stateOf,
  TONES,
} from '../../../../workflows/core/record/wording.js';
import { shorten } from '../../../../workflows/core/values/json.js';
import { Icon } from '../parts.js';
import { useRun } from '../run/use-run.js';
import { questionOf } from '../words.js';
import type { Answered, Onward } from './use-onward.js';

/** It follows that run, since an approval can still lapse or fail after the page has moved on. */
function LastAnswer({ runId, requestId }: Answered): VNode {
  const record = useRun(runId).body?.record;
  const request = record?.requests.find(({ id }) => id === requestId);
  if (!record || !request) return <>Your last answer was counted.</>;
  const lapse = lapseOf(record, request);
  const state = request.status === 'open' ? 'Your vote was counted' : stateOf(request);
  const hasFailed = request.decision === 'approve' && TONES[record.status] === 'bad';
  const fate = lapse ? OBSTACLES[obstacleOf(lapse).type] : `${state}. Its run: ${RUN_STATUSES[record.status]}`;
  return (
    <>
      Before this: <a href={requestPath(runId, requestId)}>{shorten(questionOf(request), 80)}</a>{' '}
      <span class={lapse || hasFailed ? 'error' : undefined}>{reveal(fate)}.</span>
    </>
  );
}

export function QueueNav({ onward: { back, previous, next, from } }: { onward: Onward }): VNode {
  return (
    <>
      <nav class="queue" aria-label="Requests">
        <a class="back" href={back}>
          <Icon name="back" />
          Waiting
        </a>
        <span class="keys">
          <kbd>A</kbd> approve <kbd>R</kbd> reject <kbd>E</kbd> edit <kbd>J</kbd> next <kbd>K</kbd> previous
        </span>
        <a href={previous}>Previous</a>
        <a href={next}>Next</a>
      </nav>
      {from && (
        <p class="last-answer meta" role="status">
          <LastAnswer {...from} />
        </p>
      )}
    </>
  );
}
