import { type Context, Hono } from 'hono';
import { mayWithdraw } from '../../workflows/core/approval/access.js';
import { whyNot } from '../../workflows/core/approval/judge.js';
import { openRequests } from '../../workflows/core/approval/request.js';
import type { Verdict } from '../../workflows/core/protocol/record.js';
import { webUiLink } from '../temporal/web-ui.js';
import type { Cancellation, Page, PendingFilter } from '../types.js';
import { isListed } from './access.js';
import type { SendAnswer } from './answering.js';
import { AnswerInput, ListQuery, parse, RunQuery, readBody, VerdictQuery, WithdrawalInput } from './api-input.js';
import type { DecidedRun, Me, RequestList, RunView } from './api-types.js';
import type { Inbox } from './inbox.js';
import { createAllowance, createListPacer } from './pacing.js';
import { createEndings, readRun, requireReader } from './reading.js';
import { asRefused, Refused } from './refused.js';
import { noteShown, readShown } from './shown.js';
import { sessionOf } from './sign-in.js';

type SignedIn = { Variables: { me: Me } };

const CALLS_PER_TEN_SECONDS = 100;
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

function filterOf(context: Context<SignedIn>): PendingFilter {
  const { scope, ...filter } = parse(ListQuery, queryOf(context));
  if (scope === 'mine') return { ...filter, person: context.var.me };
  requireAuditor(context.var.me);
  return filter;
}

export function apiRoutes(inbox: Inbox, sendAnswer: SendAnswer): Hono<SignedIn> {
  const { client, settings } = inbox;
  const session = sessionOf(inbox);
  const lists = createListPacer();
  const spendCall = createAllowance(CALLS_PER_TEN_SECONDS, 10_000, 'Too many calls. Wait ten seconds.');
  const endingOf = createEndings(client);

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
      await lists.turn();
      const page = await client.pending(filter);
      return context.json<RequestList>({ ...page, refreshAfterMs: lists.refreshAfterMs(viewer) });
    })
    .get('/decisions', async (context) => {
      const { kind: _kind, ...filter } = filterOf(context);
      await lists.turn();
      const { items, nextPageToken } = await client.runs({ ...filter, finished: true });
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
      const { shown: note, ...body } = parse(AnswerInput, readBody(await context.req.text()));
      await requireReader(client, body, context.var.me);
      const shown = readShown(settings, context.var.me, body, note);
      const verdict = await sendAnswer(context.var.me, 'inbox', body, shown);
      return context.json<Verdict>(verdict, VERDICT_STATUSES[verdict.status]);
    })
    .get('/verdict', async (context) => {
      const queued = parse(VerdictQuery, queryOf(context));
      await requireReader(client, queued, context.var.me);
      return context.json<Verdict>(await client.verdict(queued));
    })
    .post('/withdrawals', async (context) => {
      const { runId } = parse(WithdrawalInput, readBody(await context.req.text()));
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
