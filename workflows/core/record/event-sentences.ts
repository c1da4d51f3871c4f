/** How each event is told to a person. The text holds anyone's words as they are: each medium escapes it. */

import { describeRule } from '../acting/claim.js';
import { describeTurn } from '../acting/procedure.js';
import type { Attempt, Round } from '../protocol/record.js';
import type { Json } from '../values/json.js';
import type { EventType, RunEvent } from './event-types.js';
import {
  approverNames,
  capitalised,
  count,
  decidedAs,
  duration,
  earlierHands,
  OBSTACLES,
  RUN_STATUSES,
  stateOf,
  TONES,
  type Tone,
  titleOf,
} from './wording.js';

export interface Telling {
  sentence: string;
  tone: Tone;
  /** Further lines. */
  details: string[];
  /** Set where the event is a part of the one before it, as an attempt is of its round. */
  label?: string;
  /** A value to show with it, and the one that it replaced. */
  value?: Json;
  before?: Json;
  /** Only the export lists it: a reader learns nothing from it that the other events do not say. */
  routine?: boolean;
}

type Told = Omit<Telling, 'tone' | 'details'> & { tone?: Tone; details?: (string | false | undefined)[] };

const ATTEMPTS: Record<Attempt['result'], string> = {
  success: 'ok',
  error: 'failed',
  invalid_output: 'gave invalid output',
  invalid_input: 'got invalid input',
  unknown: 'was lost',
};

export const authorOf = ({ origin, editedBy = 'a person' }: Pick<Round, 'origin' | 'editedBy'>): string =>
  ({ agents: 'by the agents', edit: `edited by ${editedBy}`, call: 'by the caller', recheck: 'sources read again' })[
    origin
  ];

const listed = (heading: string, names: string[]): string | false =>
  names.length > 0 && `${heading} ${names.join(', ')}`;

function outcomeOf(event: RunEvent<'action_outcome' | 'undo_outcome'>): Told {
  const { type, subject: name, result, who, message, data } = event;
  const call = describeTurn({ name, undo: type === 'undo_outcome' });
  const sentences = {
    done: `${capitalised(call)} took effect`,
    not_done: `${capitalised(call)} did not take effect`,
    unknown: name === undefined ? "The action's outcome is unknown" : `The outcome of ${call} is unknown`,
  };
  return {
    sentence: sentences[result],
    tone: TONES[result],
    details: [message && `Error: ${message}`, listed('Settled by', who)],
    value: data ?? undefined,
  };
}

const SENTENCES: { [Type in EventType]: (event: RunEvent<Type>) => Told } = {
  run_started: ({ who }) => ({ sentence: listed('Started by', who) || 'Started' }),
  lapse: ({ message }) => ({ sentence: OBSTACLES.lapse, tone: 'warn', details: [message] }),
  stop: ({ message }) => ({ sentence: OBSTACLES.stop, tone: 'warn', details: [message] }),
  plan: ({ round, passed, problems, reused, notRun }) => ({
    sentence: `Round ${round}: ${problems > 0 ? count(problems, 'problem') : `${count(passed, 'check')} passed`}`,
    tone: problems > 0 ? 'warn' : 'good',
    details: [listed('Reused:', reused), listed('Not run:', notRun)],
  }),
  attempt: ({ subject: task, who: [agent], result, durationMs, message, note }) => ({
    label: task,
    // A source's one agent has the source's name.
    sentence: `${agent === task ? 'read' : agent} ${ATTEMPTS[result]}${durationMs === undefined ? '' : ` in ${duration(durationMs)}`}`,
    tone: result === 'success' ? 'plain' : 'bad',
    details: [message, note && `Why it went first: ${note}`],
  }),
  draft: ({ subject: origin, who: [editedBy], data, before }) => ({
    label: 'draft',
    sentence: authorOf({ origin, editedBy }),
    details: [data === undefined && 'The record had no room to keep it.'],
    value: data,
    before,
  }),
  check: ({ subject, areCriteria }) => ({
    label: areCriteria ? 'passed' : 'ruled out',
    sentence: subject.join(', '),
    tone: 'good',
  }),
  problem: ({ subject: code, result, message, overriddenBy }) => ({
    label: result === 'unfixable' ? 'unfixable' : 'problem',
    sentence: code,
    tone: 'bad',
    details: [
      message !== code && message !== `The draft failed the check ${code}.` && message,
      listed('Overridden by', overriddenBy),
    ],
  }),
  request: ({ subject: kind, who, message, note, data: { quorum, detailsOmitted, stage, editor } }) => ({
    sentence: `${titleOf({ kind, stage })}: asked ${approverNames(who)}${quorum > 1 ? `; needs ${quorum} people` : ''}`,
    tone: TONES[kind],
    details: [
      message,
      note && `Why: ${note}`,
      earlierHands({ stage, editor }),
      detailsOmitted && 'The record had no room to keep its details.',
    ],
  }),
  asked: ({ attempt, maxAttempts, after, joined }) => {
    const cause = after === 'unrecognised' ? 'an unrecognised answer' : 'a silence';
    const asked = attempt === 1 ? 'Asked' : `Asked again after ${cause}`;
    const backup = joined.length > 0 ? `; now also asked ${approverNames(joined)}` : '';
    return { sentence: `${asked}, attempt ${attempt} of ${maxAttempts}${backup}`, routine: attempt === 1 };
  },
  notice: ({ subject, channel, result, message }) => ({
    sentence: `A notice by ${channel} ${{ sending: 'is on its way', sent: 'was sent', failed: 'failed' }[result]}`,
    tone: result === 'failed' ? 'warn' : 'plain',
    details: [message],
    routine: result !== 'failed' && subject !== 'asked' && subject !== 'reminded',
  }),
  answer: ({ subject, who: [sender], channel, counted, kind, data, message, note }) =>
    counted
      ? {
          sentence: `${decidedAs(counted, kind)} by ${sender} (${channel}, ${data.signed ? 'signed' : 'unsigned'})`,
          tone: TONES[counted],
          details: [note && `Note: ${note}`],
        }
      : {
          sentence: `“${subject}” from ${sender} (${channel}) did not count`,
          details: [message, note && `Note: ${note}`],
        },
  request_closed: ({ subject: decision, who: decidedBy, result: status, kind }) => ({
    sentence: stateOf({ status, decision, decidedBy, kind }),
    tone: decision ? TONES[decision] : 'warn',
    routine: decidedBy.length === 1,
  }),
  more_refusals: ({ data }) => ({ sentence: `${count(data, 'more answer')} refused, and not listed` }),
  action: ({ subject, who, note: name, data }) => ({
    sentence: `${capitalised(describeTurn({ name }))} started`,
    tone: 'info',
    details: [
      // Only the first call carries the draft, and one approval covers them all.
      (name === undefined || data !== undefined) && (listed('Approved by', who) || "The job's policy needed nobody"),
      `Idempotency key: ${subject}`,
    ],
  }),
  undo: ({ subject, note: name }) => ({
    sentence: `${capitalised(describeTurn({ name, undo: true }))} started`,
    tone: 'info',
    details: [`Idempotency key: ${subject}`],
  }),
  skip: ({ subject: name, result }) => ({
    sentence: `${capitalised(describeTurn({ name, undo: result === 'undo' }))} was left out`,
    tone: 'warn',
  }),
  lock: ({ subject }) => ({ label: subject.length > 1 ? 'locks' : 'lock', sentence: subject.join(', ') }),
  spend: ({ data: { rule, by, amount } }) => ({
    label: 'limit',
    sentence: `${amount} against ${rule.limit} (${describeRule(rule)})${by === undefined ? '' : `, for ${by}`}`,
  }),
  late_result: ({ subject: name, undo, result, message, data }) => ({
    sentence: `After its attempt had been given up, ${describeTurn({ name, undo })} ${result === 'done' ? 'reported success' : 'was refused'}`,
    tone: 'warn',
    details: [message && `Error: ${message}`],
    value: data ?? undefined,
  }),
  action_outcome: outcomeOf,
  undo_outcome: outcomeOf,
  run_ended: ({ result, message }) => ({ sentence: RUN_STATUSES[result], tone: TONES[result], details: [message] }),
};

export function tellingOf<Type extends EventType>(event: RunEvent<Type>): Telling {
  const { tone = 'plain', details = [], ...told } = SENTENCES[event.type](event);
  return { ...told, tone, details: details.filter((detail): detail is string => Boolean(detail)) };
}
