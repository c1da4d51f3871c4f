/** Reads the payload of an `answer` signal, which anyone with access to Temporal may have typed. */

import type { Answer, Decision, RunRecord } from '../protocol/record.js';
import { BOUNDS } from '../values/bounds.js';
import { faultOfData, isObject, type Json, shorten } from '../values/json.js';
import { isPersonName, normalise } from '../values/people.js';

export interface ReadAnswer extends Omit<Answer, 'sentAt'> {
  channel: string;
  /** Absent where the text is not recognised. */
  decision?: Decision;
  /** When it counts as given: when it was sent, if it says so, and never later than now. */
  atMs: number;
  /** What is wrong with it, if anything. */
  malformed?: string;
  /** Set once a worker has verified its signature. */
  signed?: boolean;
}

const SHORT_FORMS: [string, Decision][] = [
  ['y', 'approve'],
  ['yes', 'approve'],
  ['n', 'reject'],
  ['no', 'reject'],
];
export const DECISION_NAMES: Decision[] = [
  'approve',
  'reject',
  'comment',
  'edit',
  'send_back',
  'retry',
  'override',
  'done',
  'not_done',
  'release',
  'skip',
  'undo',
];
const DECISIONS = new Map([...SHORT_FORMS, ...DECISION_NAMES.map((name) => [name, name] as const)]);

export const decisionOf = (text: string): Decision | undefined => DECISIONS.get(normalise(text).replace(/[ -]+/, '_'));

const text = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

function faultOf({
  requestId,
  answer,
  by,
  groups,
  note,
  draft,
  rounds,
  dropEdits,
  sentAt,
}: Record<string, Json>): string | undefined {
  if (!text(requestId).trim()) return '"requestId" must name the request';
  if (typeof answer !== 'string') return '"answer" must be text, such as "yes" or "no"';
  if (!isPersonName(normalise(text(by))))
    return `"by" must name the sender, in up to ${BOUNDS.personLength} characters`;
  if (groups != null && !(Array.isArray(groups) && groups.every((group) => typeof group === 'string'))) {
    return '"groups" must be a list of names';
  }
  if (note != null && (typeof note !== 'string' || note.length > BOUNDS.textLength)) {
    return `"note" must be text of up to ${BOUNDS.textLength} characters`;
  }
  if (rounds != null && !(Number.isInteger(rounds) && Number(rounds) > 0))
    return '"rounds" must be a whole number above 0';
  if (dropEdits != null && typeof dropEdits !== 'boolean') return '"dropEdits" must be true or false';
  // Without a zone, the time would depend on the worker that reads it.
  if (sentAt != null && !(/(Z|[+-]\d\d:\d\d)$/.test(text(sentAt)) && Date.parse(text(sentAt)) > 0)) {
    return '"sentAt" must be an ISO 8601 time with a zone';
  }
  if (decisionOf(answer) !== 'edit') return draft == null ? undefined : 'only an edit can carry a "draft"';
  if (draft === undefined) return 'an edit must carry the new "draft"';
  const fault = faultOfData(draft);
  return fault && `"draft" ${fault}`;
}

/** An answer cannot have been sent before it could name its request. One that says so counts as given now. */
export function believed(
  answer: ReadAnswer,
  record: Pick<RunRecord, 'requests' | 'startedAt'>,
  nowMs: number,
): ReadAnswer {
  const earliest = record.requests.find(({ id }) => id === answer.requestId)?.openedAt ?? record.startedAt;
  return answer.atMs < Date.parse(earliest) ? { ...answer, atMs: nowMs } : answer;
}

export function readAnswer(payload: unknown, nowMs: number): ReadAnswer {
  const fields = isObject(payload) ? payload : {};
  const malformed = isObject(payload)
    ? faultOf(fields)
    : 'it must be a JSON object with "requestId", "answer" and "by"';
  const labels = {
    id: shorten(text(fields.id), 64) || undefined,
    requestId: shorten(normalise(text(fields.requestId)), 64),
    answer: shorten(text(fields.answer), 100),
    by: shorten(normalise(text(fields.by)), BOUNDS.personLength),
    channel: shorten(text(fields.channel), 32) || 'signal',
  };
  if (malformed) return { ...labels, atMs: nowMs, malformed };
  return {
    ...labels,
    decision: decisionOf(text(fields.answer)),
    groups: (fields.groups as string[] | null) ?? undefined,
    note: text(fields.note).trim() || undefined,
    signature: text(fields.signature).slice(0, BOUNDS.valueBytes / 4) || undefined,
    draft: fields.draft,
    rounds: (fields.rounds as number | null) ?? undefined,
    dropEdits: fields.dropEdits === true || undefined,
    atMs: fields.sentAt == null ? nowMs : Math.min(nowMs, Date.parse(text(fields.sentAt))),
  };
}
