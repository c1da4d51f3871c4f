import type { VNode } from 'preact';
import { partsOfRunId } from '../../../../workflows/core/protocol/names.js';
import { requestPath, reveal } from '../../../../workflows/core/record/wording.js';
import type { DraftRow } from '../../api-types.js';
import { Chip, Mark, StageChip } from '../parts.js';
import { Value } from '../values/value.js';
import { inWords, labelOf } from '../words.js';
import type { Cell, Table } from './columns.js';
import { canBeTicked, type Standing } from './standing.js';
import { useStacking } from './use-stacking.js';

export const nameOf = ({ runId }: DraftRow): string => reveal(partsOfRunId(runId).name);

const Field = ({ row, cell }: { row: DraftRow; cell?: Cell }): VNode =>
  cell ? (
    <Value value={row.draft} schema={row.draftSchema} path={cell.path} depth={1} />
  ) : (
    <span class="absent">not set</span>
  );

const Checks = ({ row: { passed, problems } }: { row: DraftRow }): VNode => (
  <>
    {problems.map(({ code, message }) => (
      <p key={code} class="error">
        {inWords(message)}
      </p>
    ))}
    <span
      class="meta"
      title={passed.map(labelOf).join(', ')}
    >{`${passed.length} of ${passed.length + problems.length} passed`}</span>
  </>
);

interface DraftsTableProps {
  table: Table<DraftRow>;
  standings: Map<DraftRow, Standing>;
  ticked: DraftRow[];
  onTick(rows: DraftRow[], on: boolean): void;
}

export function DraftsTable({ table: { columns, cells }, standings, ticked, onTick }: DraftsTableProps): VNode {
  const [box, isStacked] = useStacking();
  const isTicked = new Set(ticked);
  const ordinary = [...standings].filter(([, { is }]) => is === 'open' || is === 'failed').map(([row]) => row);
  const hasAll = ordinary.length > 0 && ordinary.every((row) => isTicked.has(row));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and keys must reach that.
    <section ref={box} class="drafts card" aria-label="Drafts" tabIndex={0}>
      <table class={isStacked ? 'stacked' : undefined}>
        <thead>
          <tr>
            <td>
              <input
                type="checkbox"
                aria-label="Tick all"
                checked={hasAll}
                indeterminate={!hasAll && ticked.length > 0}
                disabled={ordinary.length === 0}
                onChange={() => onTick(hasAll ? ticked : ordinary, !hasAll)}
              />
            </td>
            {columns.map(({ key, label, isNumeric }) => (
              <th key={key} scope="col" class={isNumeric ? 'numeric' : undefined}>
                {label}
              </th>
            ))}
            <th scope="col">Checks</th>
            <th scope="col">Request</th>
          </tr>
        </thead>
        <tbody>
          {[...standings].map(([row, standing]) => (
            <tr key={row.runId + row.id} class={isTicked.has(row) ? 'ticked' : standing.why && 'noted'}>
              <td>
                {canBeTicked(standing) ? (
                  <input
                    type="checkbox"
                    aria-label={`Tick ${nameOf(row)}`}
                    checked={isTicked.has(row)}
                    onChange={(event) => onTick([row], event.currentTarget.checked)}
                  />
                ) : (
                  <Mark tone={standing.tone ?? 'plain'} />
                )}
              </td>
              {columns.map(({ key, label, isNumeric }) => (
                <td key={key} class={isNumeric ? 'numeric' : undefined} data-label={label}>
                  <Field row={row} cell={cells.get(row)?.get(key)} />
                </td>
              ))}
              <td class="drafts-checks">
                <Checks row={row} />
              </td>
              <td class="drafts-request">
                {standing.tone && <Chip tone={standing.tone}>{standing.label}</Chip>} <StageChip stage={row.stage} />{' '}
                <a href={requestPath(row.runId, row.id)} target="_blank" rel="noreferrer">
                  {reveal(row.question)}
                </a>
                {standing.why && <p class="meta">{inWords(standing.why)}</p>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
