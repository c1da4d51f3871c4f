import type {
  ActionRecord,
  AnswerRecord,
  Attempt,
  RequestRecord,
  Round,
  RunRecord,
  TaskRecord,
} from '../../../workflows/core/protocol/record.js';
import { shorten } from '../../../workflows/core/values/json.js';
import { paint, plain, plainJson, type Style } from './terminal.js';
import { count, duration, names, words } from './wording.js';

/** One thing that happened. Its key stays the same as the record grows. */
export interface Scene {
  key: string;
  at: string;
  lines: string[];
}

export const glimpse = (value: unknown): string => shorten(plainJson(value), 200);
const because = (text: string | undefined): string => (text ? `: ${plain(text)}` : '');
const indented = (line: string): string => `  ${line}`;

function attemptText({ agent, result, durationMs, error }: Attempt, task: string): string {
  const time = durationMs === undefined ? '' : ` in ${duration(durationMs)}`;
  const outcome = result === 'success' ? 'ok' : paint('red', words(result));
  // A source's one agent has the source's name.
  return `${agent === task ? '' : `${plain(agent)} `}${outcome}${time}${because(error)}`;
}

function taskLines({ task, why, attempts }: TaskRecord): string[] {
  const [first = 'no attempt', ...later] = attempts.map((attempt) => attemptText(attempt, task));
  const choice = why ? [paint('dim', `why ${plain(attempts[0]?.agent ?? 'nobody')} went first${because(why)}`)] : [];
  return [`${plain(task)}: ${first}`, ...[...later.map((text) => `then ${text}`), ...choice].map(indented)];
}

function roundScene(round: Round): Scene {
  const origin = {
    agents: '',
    edit: `: edited by ${plain(round.editedBy ?? '')}`,
    recheck: ': the sources were read again',
  }[round.origin];
  const ran = new Set(round.tasks.map(({ task }) => task));
  const skipped = round.plan.filter((step) => !ran.has(step));
  const lines = round.tasks.flatMap(taskLines);
  if (skipped.length > 0)
    lines.push(paint('dim', `${round.draft === undefined ? 'not run' : 'reused'}: ${names(skipped)}`));
  if (round.draft !== undefined) lines.push(`draft: ${glimpse(round.draft)}`);
  if (round.passed.length > 0) lines.push(`${paint('green', 'passed')}: ${names(round.passed)}`);
  for (const { code, message, unfixable } of round.problems) {
    const label = paint('red', unfixable ? 'unfixable problem' : 'problem');
    const saysNoMore = message === code || message === `The draft failed the check ${code}.`;
    lines.push(`${label}: ${plain(code)}${saysNoMore ? '' : because(message)}`);
  }
  const title = paint('bold', `Round ${round.round}${origin}`);
  return { key: `round ${round.round}`, at: round.endedAt, lines: [title, ...lines.map(indented)] };
}

function answerScene({ by, channel, decision, answer, note, verdict, at }: AnswerRecord, index: number): Scene {
  const said = decision ? words(decision) : glimpse(answer);
  const result =
    verdict.status === 'counted'
      ? paint('green', 'counted')
      : paint('yellow', words(verdict.status)) + because(verdict.message);
  const line = `${plain(by)} answered ${said} (${plain(channel)}), ${result}`;
  return { key: `answer ${index}`, at, lines: [line, ...(note ? [`  note${because(note)}`] : [])].map(indented) };
}

const KIND_TITLES = { confirmation: 'Confirmation', case: 'Case', outcome: 'Unknown outcome' } as const;

function requestScenes(request: RequestRecord, answers: Scene[]): Scene[] {
  const { id, attempts, quorum } = request;
  const opening = [
    `${paint('bold', `${KIND_TITLES[request.kind]} ${plain(id)}`)}${because(request.question)}`,
    ...(request.reason ? [`  why${because(request.reason)}`] : []),
    `  asked of ${names(request.approvers)}${quorum > 1 ? `; needs ${quorum} people` : ''}`,
  ];
  const repeats = attempts.slice(1).map(({ attempt, askedAt, retriesLeft }, index) => {
    const cause = attempts[index]?.reason === 'unrecognised' ? 'an unrecognised answer' : 'a silence';
    return {
      key: `${id} attempt ${attempt}`,
      at: askedAt,
      lines: [`  asked again after ${cause}; retries left: ${retriesLeft}`],
    };
  });
  const notices = request.notices.map(({ channel, event, status, error, at }, index) => ({
    key: `${id} notice ${index} ${status}`,
    at,
    lines: [
      `  notice (${event}) by ${plain(channel)}: ${status === 'failed' ? paint('red', status) : status}${because(error)}`,
    ],
  }));
  const ending = request.decision
    ? `${words(request.decision)}, by ${names(request.decidedBy ?? [])}`
    : words(request.status);
  return [
    { key: `${id} opened`, at: request.openedAt, lines: opening },
    ...answers,
    ...repeats,
    ...notices,
    ...(request.closedAt ? [{ key: `${id} closed`, at: request.closedAt, lines: [`  closed: ${ending}`] }] : []),
  ];
}

function actionStart({ approvedBy, idempotencyKey, startedAt }: ActionRecord): Scene {
  const approval = approvedBy.length > 0 ? names(approvedBy) : "the job's policy";
  const lines = [
    `${paint('bold', 'Action')}, approved by ${approval}`,
    paint('dim', `  idempotency key ${plain(idempotencyKey)}`),
  ];
  return { key: 'action', at: startedAt, lines };
}

function actionEnd({ outcome, result, error, settledBy, endedAt, startedAt }: ActionRecord): Scene {
  const style: Style = outcome === 'done' ? 'green' : outcome === 'unknown' ? 'yellow' : 'red';
  const settled = settledBy ? `, settled by ${plain(settledBy)}` : '';
  const detail = result === undefined || result === null ? because(error) : `: ${glimpse(result)}`;
  return {
    key: `action ${outcome}`,
    at: endedAt ?? startedAt,
    lines: [`  outcome ${paint(style, words(outcome))}${settled}${detail}`],
  };
}

export function statusLine({ status, reason, endedAt }: Pick<RunRecord, 'status' | 'reason' | 'endedAt'>): string {
  const style = status === 'completed' ? 'green' : endedAt && status !== 'action_unknown' ? 'red' : 'yellow';
  return paint(style, status) + because(reason);
}

/** What happened in a run, in order. */
export function storyOf(record: RunRecord): Scene[] {
  const { rounds, requests, action, moreRefusals } = record;
  const answers = record.answers.map((answer, index) => ({ to: answer.requestId, ...answerScene(answer, index) }));
  const asked = (wanted: (request: RequestRecord) => boolean): Scene[] =>
    requests.filter(wanted).flatMap((request) =>
      requestScenes(
        request,
        answers.filter(({ to }) => to === request.id),
      ),
    );
  const isAbout = (round: Round | undefined) => (request: RequestRecord) =>
    request.kind !== 'outcome' && rounds.find((other) => other.round === request.round) === round;

  // Much happens at the same instant, so the scenes are listed as cause before effect, and the sort keeps that.
  const scenes = [
    ...rounds.flatMap((round) => [roundScene(round), ...asked(isAbout(round))]),
    ...asked(isAbout(undefined)),
    ...(action ? [actionStart(action)] : []),
    ...asked(({ kind }) => kind === 'outcome'),
    ...(action && action.outcome !== 'started' ? [actionEnd(action)] : []),
    ...answers.filter(({ to }) => !requests.some(({ id }) => id === to)),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  if (!record.endedAt) return scenes;
  const refusals = moreRefusals > 0 ? [`${count(moreRefusals, 'more refused answer')} not listed`] : [];
  return [
    ...scenes,
    { key: 'end', at: record.endedAt, lines: [...refusals, `${paint('bold', 'Ended')} ${statusLine(record)}`] },
  ];
}
