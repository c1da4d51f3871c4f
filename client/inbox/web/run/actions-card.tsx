import type { VNode } from 'preact';
import { followsAction } from '../../../../workflows/core/approval/request.js';
import type { RunRecord } from '../../../../workflows/core/protocol/record.js';
import { ACTION_STATES, remarkOn } from '../../../../workflows/core/record/procedure-wording.js';
import { capitalised, reveal } from '../../../../workflows/core/record/wording.js';
import { Card, Chip } from '../parts.js';

/** A job's several actions, and how far each has got. */
export function ActionsCard({ record, round }: { record: RunRecord; round?: number }): VNode | null {
  const { actions, action: latest, requests } = record;
  if (!actions) return null;
  // They did not run for an earlier round's draft.
  const isReplaced =
    round !== undefined && requests.some((other) => !followsAction(other) && (other.round ?? 0) > round);
  return (
    <Card title="Actions" aside={<span class="meta">In this order, under one approval</span>}>
      <ol class="actions">
        {actions.map((today) => {
          const action = isReplaced
            ? { name: today.name, undoable: today.undoable, status: 'pending' as const }
            : today;
          const { name, tone } = ACTION_STATES[action.status];
          const remark = remarkOn(action);
          return (
            <li key={action.name}>
              <span>
                <strong>{reveal(action.name)}</strong>
                {remark && <span class="remark">{reveal(capitalised(remark))}</span>}
              </span>
              {latest && !isReplaced && <Chip tone={tone}>{capitalised(name)}</Chip>}
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
