import type { VNode } from 'preact';
import type { RunRecord } from '../../../workflows/core/protocol/record.js';
import { ACTION_STATES, remarkOn } from '../../../workflows/core/record/procedure-wording.js';
import { capitalised, reveal } from '../../../workflows/core/record/wording.js';
import { Card, Chip } from './parts.js';

/** A job's several actions, and how far each has got. */
export function ActionsCard({ record: { actions, action: latest } }: { record: RunRecord }): VNode | null {
  if (!actions) return null;
  return (
    <Card title="Actions" aside={<span class="meta">In this order, under one approval</span>}>
      <ol class="actions">
        {actions.map((action) => {
          const { name, tone } = ACTION_STATES[action.status];
          const remark = remarkOn(action);
          return (
            <li key={action.name}>
              <span>
                <strong>{reveal(action.name)}</strong>
                {remark && <span class="remark">{reveal(capitalised(remark))}</span>}
              </span>
              {latest && <Chip tone={tone}>{capitalised(name)}</Chip>}
            </li>
          );
        })}
      </ol>
    </Card>
  );
}
