import type { VNode } from 'preact';
import { requestPath } from '../../../../workflows/core/record/wording.js';
import type { PendingRequest } from '../../../types.js';
import type { DraftRow } from '../../api-types.js';
import { Banner } from '../parts.js';
import { inWords } from '../words.js';
import { nameOf } from './drafts-table.js';
import type { Standing } from './standing.js';

const NAMED: [Standing['is'], string][] = [
  ['left_out', 'left out'],
  ['asked_again', 'asked again'],
  ['failed', 'without a verdict. Tick and answer again: no answer counts twice'],
];

interface OutcomeProps {
  standings: Map<DraftRow, Standing>;
  newerOf(row: DraftRow): PendingRequest | undefined;
}

/** Counts what went through, and names each row that did not. */
export function Outcome({ standings, newerOf }: OutcomeProps): VNode {
  const those = (is: Standing['is']): [DraftRow, Standing][] =>
    [...standings].filter(([, standing]) => standing.is === is);
  const [counted = 0, queued = 0, sending = 0] = (['counted', 'queued', 'sending'] as const).map(
    (is) => those(is).length,
  );
  return (
    <div role="status">
      {sending > 0 && <Banner tone="plain" title={`Sending: ${sending} to go. Keep this page open.`} />}
      {sending === 0 && counted > 0 && <Banner tone="good" title={`${counted} counted`} />}
      {sending === 0 && queued > 0 && (
        <Banner tone="warn" title={`${queued} queued, and not counted until a worker has judged them`} />
      )}
      {NAMED.filter(([is]) => those(is).length > 0).map(([is, what]) => (
        <Banner key={is} tone="warn" title={`${those(is).length} ${what}`}>
          <ul class="many-named">
            {those(is).map(([row, { why = '' }]) => (
              <li key={row.runId + row.id}>
                <a href={requestPath(row.runId, (newerOf(row) ?? row).id)} target="_blank" rel="noreferrer">
                  {nameOf(row)}
                </a>
                : {inWords(why)}
              </li>
            ))}
          </ul>
        </Banner>
      ))}
    </div>
  );
}
