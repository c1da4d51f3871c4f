/** Procedures in the soak: where each is refused, where its worker is killed, and what its people then say. */

import { setTimeout as sleep } from 'node:timers/promises';
import { persist } from './people.js';
import { ACTIONS } from './procedure-verdict.js';

export const AIMS = ['insideActions', 'afterActions', 'insideUndos', 'afterUndos'];
const CHOICES = ['undo', 'retry', 'skip', 'reject'];

/** About one in four loses its worker, and each aim gets the same number of those. */
export function planProcedures(count, suffix, random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const kills = AIMS.length * Math.ceil(count / 16);
  const killsBefore = (index) => Math.floor((index * kills) / count);
  return Array.from({ length: count }, (_, index) => {
    const aim = killsBefore(index + 1) > killsBefore(index) ? AIMS[killsBefore(index) % AIMS.length] : undefined;
    const undo = aim?.endsWith('Undos') ?? false;
    return {
      job: `procedure${suffix}`,
      // A call that is aimed at must be reached.
      input: { ticket: `P-${index}`, refuses: aim ? ACTIONS.at(-1) : pick(ACTIONS.slice(1)) },
      choice: undo ? 'undo' : pick(CHOICES),
      kill: aim && { aim, undo, name: pick(ACTIONS.slice(0, -1)) },
    };
  });
}

async function answerTo({ bank, untilAwake }, { input, choice }, record, request) {
  if (request.kind === 'confirmation') return { by: ['ann', 'bo'][request.stage.number - 1], answer: 'yes' };
  if (request.kind === 'stopped') {
    const { name, undo } = request.action ?? {};
    return { by: 'cy', answer: !name ? 'reject' : name === input.refuses && !undo ? choice : 'retry', name };
  }
  if (request.kind === 'case') return { by: 'cy', answer: 'retry' };
  // A paused worker may yet make the call.
  await untilAwake();
  const { name, undo } = record.action;
  return { by: 'cy', answer: bank.hasStep({ ticket: input.ticket, name, undo }) ? 'done' : 'not_done' };
}

/** Returns the diary of one procedure: what people sent, and its record once it has ended. */
export async function seeProcedureThrough(world, plan) {
  const { client, inbox, isOver } = world;
  const diary = { input: plan.input, sent: [], record: undefined };
  const run = await persist(world, () => client.start(plan.job, plan.input, { requester: 'agent' }));
  while (!isOver()) {
    const record = await persist(world, () => client.get(run.runId));
    if (record?.endedAt) return { ...diary, record };
    const request = record?.requests.find(({ status }) => status === 'open');
    if (!request || diary.sent.some(({ requestId }) => requestId === request.id)) {
      await sleep(400);
      continue;
    }
    const { name, ...said } = await answerTo(world, plan, record, request);
    const answer = { ...said, runId: run.runId, requestId: request.id, note: 'As planned.' };
    diary.sent.push({ ...answer, name, atMs: performance.now() });
    const signature = await inbox.signFor(record, request, answer);
    await persist(world, () => client.answer({ ...answer, signature }));
  }
  return diary;
}
