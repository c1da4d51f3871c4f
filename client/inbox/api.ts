import { type Context, Hono } from 'hono';
import type { z } from 'zod';
import { mayWithdraw } from '../../workflows/core/approval/access.js';
import { whyNot } from '../../workflows/core/approval/judge.js';
import { openRequests } from '../../workflows/core/approval/request.js';
import type { Verdict } from '../../workflows/core/protocol/record.js';
import { webUiLink } from '../temporal/web-ui.js';
import type { Cancellation, Page } from '../types.js';
import type { SendAnswer } from './answering.js';
import { AnswerInput, manyOf, RunQuery, VerdictQuery, WithdrawalInput } from './api-input.js';
import type { DecidedRun, DraftList, ErrorBody, Me, RequestList, RunView } from './api-types.js';
import type { Inbox } from './inbox.js';
import { createDecidedList } from './lists/decided.js';
import { readDraftRows } from './lists/draft-rows.js';
import { createEndings } from './lists/endings.js';
import { type ListFilter, ListQuery } from './lists/query.js';
import { createWaitingList } from './lists/waiting.js';
import { createAllowance, createListPacer } from './pacing.js';
import { parse, parseBody } from './parsing.js';
import { readRun, requireReader } from './reading.js';
import { asRefused, Refused } from './refused.js';
import { noteShown, readShown } from './shown.js';
import { isListed } from './sign-in/access.js';
import { sessionOf } from './sign-in/session.js';

type SignedIn = { Variables: { me: Me } };

const CALLS_PER_TEN_SECONDS = 100;
/** Each row is read from its run. */
const MOST_DRAFT_ROWS = 50;
const VERDICT_STATUSES = { counted: 200, queued: 202, already_decided: 409, refused: 422 } as const;
const TOO_LATE: Cancellation = { status: 'too_late', message: 'Too late: the action has started.' };

function requireAuditor({ auditor }: Me): void {
  if (!auditor) throw new Refused('forbidden', 'Only auditors can see this.');
}

/** Tabs share one cookie. Nothing is read or answered under a name other than the one in the page's header. */
function requireSamePerson(context: Context, name: string): void {
  const shown = context.req.header('countersign-person');
  if (shown === undefined || shown === encodeURIComponent(name)) return;
  throw new Refused('other_person', `This browser has signed in as ${name} since this page was opened.`);
}

/** An empty parameter means the same as none, as forms send them. */
const queryOf = (context: Context): Record<string, string> =>
  Object.fromEntries(Object.entries(context.req.query()).filter(([, value]) => value.trim() !== ''));

function filterOf(context: Context<SignedIn>): ListFilter {
  const { scope, ...filter } = parse(ListQuery, queryOf(context));
  if (scope === 'mine') return { ...filter, reader: context.var.me };
  requireAuditor(context.var.me);
  return filter;
}

export function apiRoutes(inbox: Inbox, sendAnswer: SendAnswer): Hono<SignedIn> {
  const { client, settings } = inbox;
  const session = sessionOf(inbox);
  const lists = createListPacer();
  const spendCall = createAllowance(CALLS_PER_TEN_SECONDS, 10_000, 'Too many calls. Wait ten seconds.');
  const endingOf = createEndings(client);
  const waiting = createWaitingList(client, lists.turn);
  const findDecided = createDecidedList(client, lists.turn);

  async function answer(me: Me, { shown: note, ...body }: z.output<typeof AnswerInput>): Promise<Verdict> {
    await requireReader(client, body, me);
    const verdict = await sendAnswer(me, 'inbox', body, readShown(settings, me, body, note));
    if (verdict.status === 'counted') waiting.noteCounted(body);
    return verdict;
  }

  async function verdictOn(me: Me, queued: z.output<typeof VerdictQuery>): Promise<Verdict> {
    await requireReader(client, queued, me);
    return client.verdict(queued);
  }

  /** Among many, one that fails does not keep the others from their verdicts. */
  function asErrorBody(error: unknown): ErrorBody {
    const { code, message } = asRefused(error);
    if (code === 'unexpected') inbox.report(error);
    return { error: { code, message } };
  }

  return new Hono<SignedIn>()
    .use(async (context, next) => {
      const person = await session.read(context);
      if (!person || !isListed(person, settings.allowed)) throw new Refused('signed_out', 'You are signed out.');
      spendCall(person.name);
      requireSamePerson(context, person.name);
      context.set('me', { ...person, auditor: isListed(person, settings.auditors) });
      await next();
    })
    .get('/me', (context) => context.json<Me>(context.var.me))
    .get('/requests', async (context) => {
      const filter = filterOf(context);
      // Pages say which tab they are, since one person can have several open.
      const viewer = `${context.var.me.name}\n${context.req.header('countersign-tab')?.slice(0, 32) ?? ''}`;
      const page = await waiting.page(filter);
      return context.json<RequestList>({ ...page, refreshAfterMs: lists.refreshAfterMs(viewer) });
    })
    .get('/drafts', async (context) => {
      const filter = filterOf(context);
      const pageSize = Math.min(filter.pageSize, MOST_DRAFT_ROWS);
      const { items, nextPageToken } = await waiting.page({ ...filter, pageSize }, ({ decideMany }) => !!decideMany);
      const list: DraftList = { ...(await readDraftRows(inbox, items, context.var.me)), nextPageToken };
      return context.json(list as object);
    })
    .get('/decisions', async (context) => {
      const { items, nextPageToken } = await findDecided(filterOf(context));
      const decided = await Promise.all(items.map((run) => endingOf(run, context.var.me)));
      return context.json<Page<DecidedRun>>({ items: decided, nextPageToken });
    })
    .get('/run', async (context) => {
      const record = await readRun(client, parse(RunQuery, queryOf(context)).id, context.var.me);
      const open = openRequests(record);
      const cannotVote = Object.fromEntries(open.map((request) => [request.id, whyNot(request, context.var.me)]));
      const shown = noteShown(settings, context.var.me, record);
      const view: RunView = {
        record,
        me: context.var.me,
        cannotVote,
        shown,
        temporalUrl: await webUiLink(client, record.runId),
      };
      return context.json(view as object);
    })
    .post('/answers', async (context) => {
      const verdict = await answer(context.var.me, await parseBody(AnswerInput, context));
      return context.json<Verdict>(verdict, VERDICT_STATUSES[verdict.status]);
    })
    .post('/answers/many', async (context) => {
      const answers = await parseBody(manyOf(AnswerInput), context);
      return context.json({
        items: await Promise.all(answers.map((one) => answer(context.var.me, one).catch(asErrorBody))),
      });
    })
    .get('/verdict', async (context) =>
      context.json<Verdict>(await verdictOn(context.var.me, parse(VerdictQuery, queryOf(context)))),
    )
    .post('/verdict/many', async (context) => {
      const queued = await parseBody(manyOf(VerdictQuery), context);
      return context.json({
        items: await Promise.all(queued.map((one) => verdictOn(context.var.me, one).catch(asErrorBody))),
      });
    })
    .post('/withdrawals', async (context) => {
      const { runId } = await parseBody(WithdrawalInput, context);
      const { me } = context.var;
      const record = await readRun(client, runId, me);
      if (!mayWithdraw(record, me)) throw new Refused('forbidden', 'Only whoever asked for a run can withdraw it.');
      // This also keeps a run that can no longer be cancelled from being sent signal after signal.
      if (record.action) return context.json<Cancellation>(TOO_LATE);
      return context.json<Cancellation>(await client.cancel(runId, { by: me.name }));
    })
    .get('/agents', async (context) => {
      requireAuditor(context.var.me);
      await lists.turn();
      // As in the other lists, a job that has not run yet is no fault.
      const items = await client.stats(parse(ListQuery, queryOf(context)).job).catch((error: unknown) => {
        if (asRefused(error).code === 'not_found') return [];
        throw error;
      });
      return context.json({ items });
    });
}
