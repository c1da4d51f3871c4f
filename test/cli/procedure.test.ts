import { expect, test } from 'vitest';
import { auditRowsOf } from '../../client/audit/rows.js';
import { serve } from '../acting/shop.js';
import { LETTER, leaverGuard } from '../support/leaver.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress } from '../support/server.js';
import { countersign, launch } from './command.js';

const [ANN, BO] = ['ann@example.com', 'bo@example.com'];

test("a guard's stages and actions reach the command, the notices and the export", async () => {
  const notices = [];
  const { leaver, effects } = leaverGuard({ notify: [(notice) => void notices.push(notice)] });
  const { client } = await serve(leaver);
  const env = { TEMPORAL_ADDRESS: temporalAddress() };
  const say = async (...args) => (await countersign(args, { env })).stdout;
  const following = launch(['run', leaver.name, '{"employee":"e-17"}'], { env });
  const [, firstId] = await following.printed(/stage 1 of 2: asked \S+ \(request (\w+)\)/);
  const run = runOn(client, await client.runOf(firstId));

  const first = await run.asked();
  await run.answer(first, 'yes', ANN);
  const second = await run.asked(first);
  const listed = async () => (await client.pending({ job: leaver.name })).items[0]?.stage;
  await expect.poll(listed, { timeout: 30_000 }).toEqual({ number: 2, of: 2, approvedBy: [ANN] });
  expect(await say('pending', '--job', leaver.name)).toMatch(/stage 2 of 2.*Approved earlier by ann@/s);
  await run.answer(second, 'yes', BO);

  const stopped = await run.asked(second);
  const shown = await say('show', run.runId);
  expect(shown).toMatch(/1\. sso: done.*3\. laptop: not done.*4\. mail: not started \(cannot be undone\)/s);
  expect(shown).toMatch(/Facts now +{"access":{"signsIn":false}}/);
  expect(shown).toMatch(/skip --note TEXT.*Undoes repo, then sso\..*Ends the run here\. What stays done: sso, repo\./s);
  expect(shown).toContain(LETTER.url);
  await run.answer(stopped, 'skip', BO, { note: 'Collected by hand.' });

  const { code, stdout } = await following.ended;
  expect([code, effects]).toEqual([5, ['sso', 'repo', 'mail']]);
  expect(stdout).toMatch(/4\. mail \(cannot be undone\).*"sso" took effect.*"laptop" was left out.*partly_done/s);

  const asking = notices.filter(({ event }) => event === 'asked');
  expect(asking.map(({ actions, links }) => [actions[0].status, links])).toEqual([
    ['pending', [LETTER]],
    ['pending', [LETTER]],
    ['done', [LETTER]],
  ]);
  const rows = auditRowsOf(await run.get(), '');
  const column = (wanted, name) => rows.filter(({ event }) => event === wanted).map((row) => row[name]);
  expect(column('action', 'note')).toEqual(['sso', 'repo', 'laptop', 'mail']);
  expect(column('action_status', 'result')).toEqual(['done', 'done', 'skipped', 'done']);
  expect(rows.find(({ event }) => event === 'skip')).toMatchObject({
    subject: 'laptop',
    who: BO,
    note: 'Collected by hand.',
  });
  expect(JSON.parse(column('evidence', 'data'))).toEqual({ url: LETTER.url, sha256: LETTER.sha256 });
});
