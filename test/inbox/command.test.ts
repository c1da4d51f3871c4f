import { expect, onTestFinished, test } from 'vitest';
import { countersign, launch } from '../cli/command.js';
import { temporalAddress } from '../support/server.js';
import { send } from './visitors.js';

const inbox = (...more) => ['inbox', '--address', temporalAddress(), '--port', '0', ...more];

test('it prints a link that signs its person in, and stops when told to', async () => {
  const { child, printed, ended } = launch(inbox('--as', ' Lead@example.com = Finance, support'));
  onTestFinished(() => void child.kill());
  const [link, origin] = await printed(/(http:\S+)\/auth\/link\S+(?=\n)/);
  expect((await send(`${origin}/api/me`)).status).toBe(401);
  const cookie = (await send(link)).headers['set-cookie'][0].split(';')[0];
  const get = (path) => send(origin + path, { headers: { cookie } });
  expect((await get('/api/me')).json).toEqual({
    name: 'lead@example.com',
    groups: ['finance', 'support'],
    auditor: true,
  });
  expect((await get('/api/requests?job=none')).json.items).toEqual([]);
  expect((await get('/assets/style.css')).status).toBe(200);
  child.kill('SIGTERM');
  expect(await ended).toMatchObject({ code: 0, stderr: '' });
});

test('it refuses to serve other machines without real sign-in', async () => {
  const { code, stdout, stderr } = await countersign(inbox(), {
    env: { COUNTERSIGN_INBOX_URL: 'https://inbox.example.com' },
  });
  expect([code > 0, stdout, stderr]).toEqual([true, '', expect.stringContaining('COUNTERSIGN_OIDC_ISSUER')]);
});
