import { connect } from 'countersign/client';
import { slack } from 'countersign/slack';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newShop, serve, ticketJob } from '../acting/shop.js';
import { runOn } from '../support/run-on.js';
import { temporalAddress } from '../support/server.js';
import { newSigner } from '../support/signing.js';
import { buttonsOf, SIGNING_SECRET, SLACK_TOKEN, startSlackMock } from '../support/slack-mock.js';
import { openInbox } from './visitors.js';

const { privateKey, publicKey } = newSigner();
const publicKeys = [publicKey];

async function signingInbox(env = {}) {
  const client = await connect({ address: temporalAddress() });
  const inbox = await openInbox(client, { COUNTERSIGN_SIGNING_KEY: privateKey, ...env });
  onTestFinished(() => inbox.stop().then(client.close));
  return { ...inbox, client };
}

test('the inbox signs for what it showed that person, also while no worker runs', async () => {
  const shop = newShop();
  const refund = ticketJob(shop, { confirm: { approvers: ['group:finance'], quorum: 2 } });
  const { ticket, deploy } = await serve(refund, { publicKeys });
  const { lead, clerk, client } = await signingInbox();
  const run = runOn(client, (await ticket(100)).runId);
  async function read(person, previous = undefined) {
    const request = await run.asked(previous);
    const { shown } = (await person.call(`/api/run?id=${run.runId}`)).json;
    return { runId: run.runId, requestId: request.id, shown: shown[request.id] };
  }
  const first = await read(lead);
  expect((await lead.answer({ ...first, shown: undefined }, 'approve')).json.reason).toBe('unsigned');
  expect((await clerk.answer(first, 'approve')).status).toBe(400);
  const edit = { draft: { order: 'A', amount: 90 }, note: ' Less. ' };
  expect((await lead.answer(first, 'edit', edit)).json.status).toBe('counted');

  const [second, third] = [await read(lead, { id: first.requestId }), await read(clerk)];
  expect((await lead.answer({ ...second, shown: first.shown }, 'approve')).status).toBe(400);
  expect((await lead.answer(second, 'approve')).json.status).toBe('counted');
  await deploy(ticketJob(newShop()));
  expect((await clerk.answer(third, 'approve')).json.status).toBe('queued');
  await deploy(refund);
  expect([(await run.ended()).action.approvedBy.length, shop.ledger]).toEqual([2, [edit.draft]]);
});

test('a click in Slack is signed for the draft on its card', async () => {
  const mock = await startSlackMock({ users: { lead: { email: 'lead@example.com' } }, usergroups: [] });
  onTestFinished(mock.stop);
  const env = {
    COUNTERSIGN_SLACK_TOKEN: SLACK_TOKEN,
    COUNTERSIGN_SLACK_SIGNING_SECRET: SIGNING_SECRET,
    COUNTERSIGN_SLACK_API_URL: mock.apiUrl,
  };
  const { url } = await signingInbox(env);
  for (const [name, value] of Object.entries({ ...env, COUNTERSIGN_INBOX_URL: url })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const shop = newShop();
  const { ticket } = await serve(ticketJob(shop, { notify: [slack({ channel: '#refunds' })] }), { publicKeys });
  const buttonOf = async ({ runId }) => {
    const find = () => mock.messages.find(({ blocks }) => JSON.stringify(blocks ?? '').includes(runId));
    return buttonsOf(await vi.waitUntil(find, 60_000)).find(({ action_id }) => action_id === 'approve');
  };
  const [small, large] = [await ticket(1), await ticket(100)];
  const [ofSmall, ofLarge] = [await buttonOf(small), await buttonOf(large)];

  // A card that shows the small refund, and answers the large one's request.
  const value = JSON.stringify({ ...JSON.parse(ofLarge.value), shown: JSON.parse(ofSmall.value).shown });
  await mock.click(url, 'lead', { ...ofLarge, value });
  await mock.click(url, 'lead', ofLarge);
  expect((await large.ended()).answers).toMatchObject([
    { verdict: { reason: 'unsigned' } },
    { channel: 'slack', signed: true, verdict: { status: 'counted' } },
  ]);
  expect(shop.ledger).toEqual([{ order: 'A', amount: 100 }]);
});
