import { createHash } from 'node:crypto';
import type { Button, KnownBlock, RichTextBlockElement, RichTextElement, RichTextText } from '@slack/web-api';
import { askedOf, type Digest } from '../../workflows/core/approval/signed.js';
import type { EvidenceLink, Notice, RequestRecord } from '../../workflows/core/protocol/record.js';
import { actionLines } from '../../workflows/core/record/procedure-wording.js';
import { count, earlierHands, hostOf, reveal, stateOf, titleOf } from '../../workflows/core/record/wording.js';
import { canonical, isObject, type Json, shorten } from '../../workflows/core/values/json.js';
import { withMoneyAsText } from '../../workflows/core/values/money.js';

/** Slack takes 3,000 characters in one text. */
const ROOM = { question: 1000, draft: 2800, remark: 1000, preview: 200, action: 140, links: 5, url: 1000 };

export interface Card {
  /** What a push notification shows. */
  text: string;
  blocks: KnownBlock[];
}

// Anyone's words go only into rich text elements, in which Slack looks for no markup, mentions or links.
const words = (text: string, bold = false): RichTextText => ({ type: 'text', text: text || ' ', style: { bold } });
const richText = (element: RichTextBlockElement): KnownBlock => ({ type: 'rich_text', elements: [element] });
const paragraph = (...elements: RichTextElement[]): KnownBlock => richText({ type: 'rich_text_section', elements });
const footnote = (text: string): KnownBlock => ({ type: 'context', elements: [{ type: 'mrkdwn', text }] });

const escapeMarkup = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Values stay JSON, so that one which holds a line break cannot pose as another field. */
function draftText(draft: Json): string {
  if (!isObject(draft) || Object.keys(draft).length === 0) return JSON.stringify(draft, null, 2);
  const name = (key: string): string => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));
  return Object.entries(draft)
    .map(([key, value]) => `${name(key)}: ${JSON.stringify(value)}`)
    .join('\n');
}

const LAPSED = 'The approval no longer holds, and nothing was done on it';

function progressOf({ request, event }: Notice): string {
  if (event === 'lapsed') return `${LAPSED}. It was given by ${request.votes.join(' and ')}.`;
  if (request.status !== 'open') return stateOf(request) + (request.note ? `: ${request.note}` : '');
  const votes = request.votes.length > 0 ? ` (${request.votes.join(', ')})` : '';
  const tally = request.quorum > 1 && `${request.votes.length} of ${request.quorum} approvals${votes}`;
  return [earlierHands(request), `Waiting for ${request.approvers.join(', ')}`, tally].filter(Boolean).join('. ');
}

function actionList({ actions }: Notice): KnownBlock[] {
  const lines = actionLines(actions).map((line) => shorten(reveal(line).replaceAll('\n', ' '), ROOM.action));
  return lines.length > 0 ? [paragraph(words('Actions, in order\n', true), words(lines.join('\n')))] : [];
}

/** A label may be anyone's words, so what is clicked is the host. */
function linkList(links: EvidenceLink[] = []): KnownBlock[] {
  const shown = links.filter((link) => hostOf(link) && link.url.length <= ROOM.url).slice(0, ROOM.links);
  const lines = shown.flatMap((link): RichTextElement[] => [
    words(`\n${shorten(reveal(link.label).replaceAll('\n', ' '), ROOM.preview)}: `),
    { type: 'link', url: link.url, text: hostOf(link) },
  ]);
  const more = links.length - shown.length;
  const rest = more > 0 ? [words(`\nThe inbox has ${count(more, 'more link')}.`)] : [];
  return links.length > 0 ? [paragraph(words('Evidence', true), ...lines, ...rest)] : [];
}

function timeLeft({ attempts, status }: RequestRecord): KnownBlock[] {
  const attempt = attempts.at(-1);
  if (status !== 'open' || !attempt?.expiresAt) return [];
  const seconds = Math.floor(Date.parse(attempt.expiresAt) / 1000);
  const when = `<!date^${seconds}^{date_short_pretty} at {time}|${attempt.expiresAt}>`;
  return [footnote(`Answer by ${when}. Reminders left: ${attempt.retriesLeft}.`)];
}

const digest: Digest = (value) => createHash('sha256').update(canonical(value)).digest('base64url');

function buttons({ runId, request, draft = null }: Notice, link: string, shortened: boolean): Button[] {
  const button = (action_id: string, text: string, rest: Partial<Button>): Button => ({
    type: 'button',
    action_id,
    text: { type: 'plain_text', text },
    ...rest,
  });
  // What the inbox signs for a click: the card shows no facts.
  const shown = { draft: digest(draft), ...askedOf(request, digest) };
  const value = JSON.stringify({ runId, requestId: request.id, shown });
  // After a stop, the one button that a card could have would end the run half done, with today's facts unseen.
  const offered = request.status === 'open' && request.kind !== 'stopped' ? request.allowed : [];
  return [
    // Nobody should approve what they could not read.
    ...(offered.includes('approve') && !shortened ? [button('approve', 'Approve', { value, style: 'primary' })] : []),
    ...(offered.includes('reject') ? [button('reject', 'Reject', { value, style: 'danger' })] : []),
    button('open', shortened ? 'Read it all in the inbox' : 'Open in the inbox', { url: link }),
  ];
}

export function cardOf(notice: Notice, link: string): Card {
  const { request, job, requester, draft, problems } = notice;
  const question = reveal(request.question);
  const shownDraft = draft === undefined ? '' : reveal(draftText(withMoneyAsText(notice.moneySchema, draft)));
  const remarks = reveal([request.reason ?? [], problems.map(({ message }) => `• ${message}`)].flat().join('\n'));
  const shortened = question.length > ROOM.question || shownDraft.length > ROOM.draft || remarks.length > ROOM.remark;
  const origin = `${titleOf(request)} · ${job}${requester ? ` · asked by ${requester}` : ''}`;
  const outcome = notice.event === 'lapsed' ? LAPSED : reveal(stateOf(request));
  const heading = request.status === 'open' ? titleOf(request) : outcome;
  return {
    text: escapeMarkup(shorten(`${heading}: ${question}`, ROOM.preview)),
    blocks: [
      paragraph(words(shorten(question, ROOM.question), true), words(`\n${shorten(reveal(origin), ROOM.preview)}`)),
      ...(remarks ? [richText({ type: 'rich_text_quote', elements: [words(shorten(remarks, ROOM.remark))] })] : []),
      ...(shownDraft
        ? [richText({ type: 'rich_text_preformatted', elements: [words(shorten(shownDraft, ROOM.draft))] })]
        : []),
      ...actionList(notice),
      ...linkList(notice.links),
      ...(shortened ? [footnote('*Shortened to fit Slack.* The inbox shows all of it.')] : []),
      paragraph(words(shorten(reveal(progressOf(notice)), ROOM.remark), request.status !== 'open')),
      ...timeLeft(request),
      { type: 'actions', elements: buttons(notice, link, shortened) },
    ],
  };
}
