/** A run's events, as a list on a page. */

import type { VNode } from 'preact';
import type { RunRecord } from '../../../../workflows/core/protocol/record.js';
import { type Telling, tellingOf } from '../../../../workflows/core/record/event-sentences.js';
import type { RunEvent } from '../../../../workflows/core/record/event-types.js';
import { eventsOf } from '../../../../workflows/core/record/events.js';
import { capitalised, requestPath, reveal } from '../../../../workflows/core/record/wording.js';
import type { Json } from '../../../../workflows/core/values/json.js';
import { Mark } from '../parts.js';
import { Cause, Changes } from '../values/changes.js';
import { Value } from '../values/value.js';
import { dayAndTime, inWords, labelOf } from '../words.js';

interface Entry {
  event: RunEvent;
  telling: Telling;
  parts: Telling[];
}

function entriesOf(record: RunRecord): Entry[] {
  const entries: Entry[] = [];
  for (const event of eventsOf(record)) {
    const telling = tellingOf(event);
    if (telling.routine) continue;
    if (event.type === 'check' || event.type === 'problem')
      telling.sentence = [event.subject].flat().map(labelOf).join(', ');
    if (telling.label) entries.at(-1)?.parts.push(telling);
    else entries.push({ event, telling, parts: [] });
  }
  return entries;
}

function Details({ details, value, before, schema }: Telling & { schema?: Json }): VNode {
  return (
    <>
      {details.map((detail) => (
        <p class="text" key={detail}>
          {inWords(detail)}
        </p>
      ))}
      {value !== undefined && before !== undefined && <Changes before={before} after={value} schema={schema} />}
      {value !== undefined && before === undefined && (
        <details>
          <summary class="meta">Show it</summary>
          <Value value={value} schema={schema} />
        </details>
      )}
    </>
  );
}

/** The only value among a round's parts is its draft. */
function Parts({ parts, draftSchema }: Pick<Entry, 'parts'> & { draftSchema?: Json }): VNode {
  return (
    <dl class="fields steps">
      {parts.map((part, index) => (
        <div key={index}>
          <dt>{capitalised(labelOf(part.label ?? ''))}</dt>
          <dd>
            <p class={part.tone === 'bad' ? 'error' : undefined}>{reveal(part.sentence)}</p>
            <Details {...part} schema={draftSchema} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Timeline({ record }: { record: RunRecord }): VNode {
  return (
    <ol class="timeline">
      {entriesOf(record).map(({ event, telling, parts }, index) => {
        const { type, at, request } = event;
        const sentence = reveal(telling.sentence);
        return (
          <li key={index}>
            <Mark tone={telling.tone} />
            <div>
              <h3>
                {type === 'request' && request ? <a href={requestPath(record.runId, request)}>{sentence}</a> : sentence}
              </h3>
              {event.type === 'lapse' ? (
                <Cause text={event.message} facts={event.facts} record={record} />
              ) : (
                <Details {...telling} />
              )}
              {parts.length > 0 && <Parts parts={parts} draftSchema={record.moneySchemas?.draft} />}
            </div>
            <time class="meta" dateTime={at} title={at}>
              {dayAndTime(at)}
            </time>
          </li>
        );
      })}
    </ol>
  );
}
