/** A run's events, as lines for a terminal. */

import type { RunRecord } from '../../../workflows/core/protocol/record.js';
import { type Telling, tellingOf } from '../../../workflows/core/record/event-sentences.js';
import type { RunEvent } from '../../../workflows/core/record/event-types.js';
import { eventsOf } from '../../../workflows/core/record/events.js';
import { TONES } from '../../../workflows/core/record/wording.js';
import { shorten } from '../../../workflows/core/values/json.js';
import { withAmounts } from './money.js';
import { paint, plain, plainJson, toned } from './terminal.js';

/** One thing that happened. */
export interface Scene {
  /** Changes as the record grows only where there is something new to tell. */
  key: string;
  at: string;
  lines: string[];
}

export const glimpse = (value: unknown): string => shorten(plainJson(value), 200);

const indented = (line: string): string => `  ${line}`;

/** A detail may be anyone's text, so it is marked, and cannot pose as an event. */
const quoted = (line: string): string => `  ${paint('dim', '|')} ${line}`;

/** A status is printed as its code, which is what `--json` and the manual call it. */
export const statusLine = ({ status, reason }: Pick<RunRecord, 'status' | 'reason'>): string =>
  toned(TONES[status], status) + (reason ? `: ${plain(reason)}` : '');

function linesOf(event: RunEvent, { sentence, tone, details, label, value }: Telling): string[] {
  if (event.type === 'run_ended') {
    return [`${paint('bold', 'Ended')} ${statusLine({ status: event.result, reason: event.message })}`];
  }
  const text = toned(tone, plain(sentence));
  const more = [...details.map(plain), ...(value === undefined ? [] : [glimpse(value)])].map(quoted);
  if (label) return [`${plain(label)}: ${text}`, ...more].map(indented);
  if (event.request === undefined) return [paint('bold', text), ...more];
  if (event.type === 'request') return [`${paint('bold', text)} (request ${plain(event.request)})`, ...more];
  return [text, ...more].map(indented);
}

/** What happened in a run after its start, which each command tells in its own heading. */
export function storyOf(record: RunRecord): Scene[] {
  const seen = new Map<string, number>();
  return eventsOf(record).flatMap((event) => {
    const telling = tellingOf(event);
    if (telling.routine || event.type === 'run_started') return [];
    const { at, round, request } = event;
    const alike = JSON.stringify([round, request, telling.label, telling.sentence]);
    seen.set(alike, (seen.get(alike) ?? 0) + 1);
    const value = event.type === 'draft' ? withAmounts(record.moneySchemas?.draft, telling.value) : telling.value;
    return { key: `${alike} ${seen.get(alike)}`, at, lines: linesOf(event, { ...telling, value }) };
  });
}
