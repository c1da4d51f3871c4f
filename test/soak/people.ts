/** The people around one ticket. They keep their own diary of what they were shown, what they sent and what they heard. */

import { setTimeout as sleep } from 'node:timers/promises';

const PASSING = ['no_worker', 'unreachable'];
/** Trying again cannot help a case with one of these. */
const HOPELESS = ['too_much', 'over_limit'];

/** Each is a list of answers that are sent at the same moment. With `outdated`, the order changes just before. */
export const HABITS = {
  approve: ['ann yes', 'bo yes'],
  outdated: ['ann yes', 'bo yes'],
  repeat: ['ann yes', 'ann YES', 'ann y', 'bo y', 'bo y'],
  race: ['ann yes', 'bo yes', 'cy no', 'cy yes'],
  edit: ['cy edit', 'ann yes'],
  reject: ['agent yes', 'stranger yes', 'cy no'],
};

/** Tries until the server and a worker are back. An answer that is sent again is a repeat, as a person's would be. */
export async function persist({ isOver }, call) {
  while (!isOver()) {
    try {
      return await call();
    } catch (error) {
      if (error.name === 'CountersignError' && !PASSING.includes(error.code)) throw error;
      await sleep(500);
    }
  }
}

const ignoring = (code) => (error) => (error.code === code ? undefined : Promise.reject(error));

async function seeRunThrough(world, { input, habit, shares }, runId) {
  const { client, inbox, bank, isOver, onAnswer, untilAwake } = world;
  const diary = { input, sent: [], record: undefined };

  /** By request id, the record as it stood when people read it. */
  const pages = new Map();

  const send = (request, line) =>
    persist(world, async () => {
      const [by, answer] = line.split(' ');
      const [amount, revision] = request.question.match(/\d+/g)?.map(Number) ?? [];
      const note = `#${diary.sent.length}`;
      const entry = {
        ...{ requestId: request.id, kind: request.kind, shown: { amount, revision }, by, answer, note },
        ...{ revision: bank.revisionOf(input.orderId), atMs: performance.now() },
      };
      diary.sent.push(entry);
      const { quorum: _, ...refund } = input;
      const draft = answer === 'edit' ? { ...refund, amount: amount + 1 } : undefined;
      const given = { by, answer, note, draft };
      const signature = await inbox.signFor(pages.get(request.id), request, given);
      entry.verdict = await client.answer({ runId, requestId: request.id, ...given, signature });
    });

  async function settle(request) {
    // "Not done" frees the lock and the limit, and a paused worker may yet pay. So only where the run shares neither
    // do people settle without waiting for it.
    if (shares) await untilAwake();
    const isPaid = bank.paymentsOf(input.ticket).some(({ generation }) => generation === input.generation);
    await send(request, isPaid ? 'ann done' : 'ann not_done');
    // A late result reopens the run.
    if (!isPaid) await untilAwake();
  }

  async function confirm(request, earlier) {
    // Stale approvals come first, so that one which was wrongly counted would be paid.
    if (earlier) await Promise.all(HABITS.approve.map((line) => send(earlier, line)));
    else if (habit === 'outdated') bank.revise(input.orderId);
    onAnswer(input.ticket);
    const lines = earlier ? HABITS[input.amount % 3 ? 'approve' : 'reject'] : HABITS[habit];
    await Promise.all(lines.map((line) => send(request, line)));
    // An edit may have lost its race to a vote that was short of the quorum.
    if (habit === 'edit' && !earlier) await send(request, 'bo yes');
  }

  const answered = [];
  while (!isOver()) {
    const record = await persist(world, () => client.get(runId));
    if (record?.endedAt) return { ...diary, record };
    const request = record?.requests.find(({ status }) => status === 'open');
    if (!request || answered.some(({ id }) => id === request.id)) {
      await sleep(400);
      continue;
    }
    pages.set(request.id, record);
    const isHopeless = record.rounds.at(-1)?.problems.some(({ code }) => HOPELESS.includes(code));
    const earlier = answered.findLast(({ kind }) => kind === 'confirmation');
    if (request.kind === 'outcome') await settle(request);
    else if (request.kind === 'confirmation') await confirm(request, earlier);
    else await send(request, isHopeless || !request.allowed.includes('retry') ? 'ann no' : 'ann retry');
    answered.push(request);
  }
  return diary;
}

/** Returns a diary for each run that the ticket had. People restart it whether or not it was paid. */
export async function seeTicketThrough(world, plan) {
  const { job, habit, restarts } = plan;
  const start = (input, restart = false) =>
    persist(world, () => world.client.start(job, input, { requester: 'agent', restart }));

  const [first] = await Promise.all([start(plan.input), habit === 'repeat' && start(plan.input)]);
  const diary = await seeRunThrough(world, plan, first?.runId);
  if (!diary.record || !(restarts || diary.record.status === 'action_failed')) return [diary];

  const input = { ...plan.input, generation: 2 };
  await Promise.all([1, 2].map(() => start(input, true).catch(ignoring('restart_refused'))));
  // A restart whose reply was lost is refused when it is sent again, so this finds out whether there was one.
  const second = await start(input).catch(ignoring('key_conflict'));
  return second ? [diary, await seeRunThrough(world, { ...plan, input, habit: 'approve' }, second.runId)] : [diary];
}
