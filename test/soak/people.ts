/** The people around one run. They keep their own diary of what they were shown, what they sent and what they heard. */

import { setTimeout as sleep } from 'node:timers/promises';

const PASSING = ['no_worker', 'unreachable'];

/** Each is a list of answers that are sent at the same moment. */
export const HABITS = {
  approve: ['ann yes', 'bo yes'],
  repeat: ['ann yes', 'ann YES', 'ann y', 'bo y', 'bo y'],
  race: ['ann yes', 'bo yes', 'cy no', 'cy yes'],
  edit: ['cy edit', 'ann yes'],
  reject: ['agent yes', 'stranger yes', 'cy no'],
};

export async function seeRunThrough({ client, bank, isOver }, { job, input, habit }) {
  const diary = { input, sent: [], record: undefined };

  /** Tries until the server and a worker are back. An answer that is sent again is a repeat, as a person's would be. */
  async function persist(call) {
    while (!isOver()) {
      try {
        return await call();
      } catch (error) {
        if (error.name === 'CountersignError' && !PASSING.includes(error.code)) throw error;
        await sleep(500);
      }
    }
  }

  const start = () => persist(() => client.start(job, input, { requester: 'agent' }));
  const [started] = await Promise.all([start(), habit === 'repeat' && start()]);
  const runId = started?.runId;

  const send = (request, line) =>
    persist(async () => {
      const [by, answer] = line.split(' ');
      const shown = Number(/\d+/.exec(request.question)?.[0]);
      const entry = { requestId: request.id, kind: request.kind, shown, by, answer, note: `#${diary.sent.length}` };
      diary.sent.push(entry);
      const draft = answer === 'edit' ? { orderId: input.orderId, amount: shown + 1 } : undefined;
      entry.verdict = await client.answer({ runId, requestId: request.id, by, answer, note: entry.note, draft });
    });

  const answered = [];
  while (!isOver()) {
    const record = await persist(() => client.get(runId));
    if (record?.endedAt) return { ...diary, record };
    const request = record?.requests.find(({ status }) => status === 'open');
    if (!request || answered.some(({ id }) => id === request.id)) await sleep(400);
    else if (request.kind === 'case') await send(request, 'ann retry');
    else if (request.kind === 'outcome')
      await send(request, `ann ${bank.paymentsOf(input.orderId).length ? 'done' : 'not_done'}`);
    else {
      const earlier = answered.findLast(({ kind }) => kind === 'confirmation');
      // Stale approvals come first, so that one which was wrongly counted would be paid.
      if (earlier) await Promise.all(HABITS.approve.map((line) => send(earlier, line)));
      const lines = earlier ? HABITS[input.amount % 3 ? 'approve' : 'reject'] : HABITS[habit];
      await Promise.all(lines.map((line) => send(request, line)));
      // An edit may have lost its race to a vote that was short of the quorum.
      if (habit === 'edit' && !earlier) await send(request, 'bo yes');
    }
    if (request) answered.push(request);
  }
  return diary;
}
