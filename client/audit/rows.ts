import type { RunRecord } from '../../workflows/core/protocol/record.js';
import { tellingOf } from '../../workflows/core/record/event-sentences.js';
import type { EventFields, RunEvent } from '../../workflows/core/record/event-types.js';
import { eventsOf } from '../../workflows/core/record/events.js';
import { remarkOn } from '../../workflows/core/record/procedure-wording.js';

/** One event of a run, for a spreadsheet. */
export interface AuditRow extends Omit<EventFields, 'subject' | 'who' | 'durationMs' | 'data'> {
  event: string;
  subject?: string;
  who?: string;
  duration_ms?: number;
  /** JSON. */
  data?: string;
}

function rowsOf(event: RunEvent): AuditRow[] {
  const { type, subject, who, durationMs, data, ...columns } = event;
  const { sentence, label } = tellingOf(event);
  return [subject].flat().map((each) => ({
    // The sentence of a part, such as a check, only repeats its columns.
    message: label ? undefined : sentence,
    ...columns,
    event: type,
    subject: each,
    who: who?.join(', '),
    duration_ms: durationMs,
    data: JSON.stringify(data),
  }));
}

/** A run's events in order of time, then what it rested on and what stands, and last its status. */
export function auditRowsOf(record: RunRecord, exportedAt: string): AuditRow[] {
  const { endedAt, facts, evidence, links = [], actions = [], status, reason, cost } = record;
  const at = endedAt ?? exportedAt;
  const rows = eventsOf(record).flatMap(rowsOf);
  if (!endedAt) rows.push({ at, event: 'run_open', result: status, message: reason, cost });
  return rows.toSpliced(
    -1,
    0,
    ...Object.entries(facts).map(([subject, fact]) => ({ at, event: 'fact', subject, data: JSON.stringify(fact) })),
    ...evidence
      .filter((subject) => !links.some(({ label }) => label === subject))
      .map((subject) => ({ at, event: 'evidence', subject })),
    ...links.map(({ label, ...link }) => ({ at, event: 'evidence', subject: label, data: JSON.stringify(link) })),
    ...actions.map((action) => ({
      at,
      event: 'action_status',
      subject: action.name,
      result: action.status,
      message: remarkOn(action),
    })),
  );
}
