/** Claims shaped as each provider's documentation gives them. Slack is a mock. */

import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { admit, personFromClaims } from '../../client/inbox/sign-in/access.js';
import { standardClaims } from '../../client/inbox/sign-in/provider-claims.js';
import { slackApi, slackIdentities } from '../../client/inbox/slack/identity.js';
import { isAmong } from '../../workflows/core/values/people.js';
import { SLACK_TOKEN, startSlackMock } from '../support/slack-mock.js';

const email = 'lead@example.com';

function signIn(claims, changes = {}) {
  const settings = { nameClaim: 'email', groupsClaim: 'groups', allowed: ['@example.com'], ...changes };
  return admit(personFromClaims(standardClaims(claims, settings), settings, { withSlack: false }), settings);
}

describe('Entra ID', () => {
  const [tid, group] = ['aaaabbbb-0000-cccc-1111-dddd2222eeee', '07dd8a60-bf6d-4e17-8844-230b77145381'];
  const iss = `https://login.microsoftonline.com/${tid}/v2.0`;
  const member = { iss, tid, ver: '2.0', email, preferred_username: 'Lead@example.com' };

  test.each([{}, { acct: 0, idp: iss }, { preferred_username: 'u17@example.com', xms_edov: true }])(
    'admits a member with %j',
    (more) => expect(signIn({ ...member, groups: [group], ...more })).toEqual({ name: email, groups: [group] }),
  );

  test.each([
    { xms_edov: false },
    { preferred_username: 'clerk@example.com' },
    { idp: 'live.com' },
    { acct: 1 },
    { iss: 'https://id.example.com' },
  ])('does not believe the address with %j', (more) => {
    expect(() => signIn({ ...member, ...more })).toThrow(/verified/);
  });

  test.each([{ _claim_names: { groups: 'src1' }, _claim_sources: { src1: {} } }, { hasgroups: true }])(
    'says that the groups were left out with %j, unless roles stand for them',
    (overage) => {
      const claims = { ...member, ...overage, roles: ['Finance'] };
      expect(() => signIn(claims)).toThrow(/left your groups out/);
      expect(signIn(claims, { groupsClaim: 'roles' }).groups).toEqual(['finance']);
    },
  );
});

describe('Google', () => {
  const account = { iss: 'https://accounts.google.com', email, email_verified: true };

  test('admits Workspace accounts, also in a second domain, and Gmail accounts that are listed', () => {
    const allowed = ['@example.com', '@example.org', 'lead@gmail.com'];
    expect(signIn({ ...account, hd: 'example.com' }).name).toBe(email);
    expect(signIn({ ...account, hd: 'example.org' }, { allowed }).name).toBe(email);
    expect(signIn({ ...account, email: 'lead@gmail.com' }, { allowed }).name).toBe('lead@gmail.com');
  });

  test.each([{}, { iss: 'accounts.google.com' }, { hd: '' }, { hd: 'example.org' }])(
    'refuses a company address that the company does not manage: %j',
    (more) => {
      for (const allowed of ['@example.com', email, 'anyone'])
        expect(() => signIn({ ...account, ...more }, { allowed: [allowed] })).toThrow(/not managed by example.com/);
    },
  );
});

describe('Keycloak', () => {
  const account = { iss: 'https://id.example.com/realms/staff', email, email_verified: true };

  test.each([
    ['/finance', 'group:finance', true],
    ['/finance', 'group:/finance', true],
    ['/emea/finance', 'group:emea/finance', true],
    ['/emea/finance', 'group:finance', false],
    ['/emea/finance', 'group:emea', false],
  ])('%s is %s: %s', (path, role, expected) => {
    expect(isAmong(signIn({ ...account, groups: [path] }), [role])).toBe(expected);
  });

  test('a sign-in name does not vouch for an address', () => {
    expect(() => signIn({ ...account, email_verified: false, preferred_username: email })).toThrow(/verified/);
  });
});

describe("Slack's groups", () => {
  async function setUp(intervalsMs = {}) {
    const usergroups = [{ id: 'S1', users: ['lead'] }];
    const mock = await startSlackMock({ users: { lead: { email } }, usergroups, intervalsMs });
    onTestFinished(mock.stop);
    const settings = { token: SLACK_TOKEN, apiUrl: mock.apiUrl, groups: [['finance', 'S1']] };
    const identify = slackIdentities(slackApi(settings), settings);
    return { usergroups, click: () => identify('lead') };
  }

  test('thirty clicks stay within a limit of twenty lists a minute', async () => {
    const { click } = await setUp({ 'usergroups.list': 3000 });
    const people = [...(await Promise.all(Array.from({ length: 29 }, click))), await click()];
    expect(people).toEqual(Array(30).fill({ name: email, groups: ['finance'] }));
  });

  test('an old list is never used: a click gets a new one, or is told to come again', async () => {
    const [free, limited] = await Promise.all([setUp(), setUp({ 'usergroups.list': 600_000 })]);
    await Promise.all([free.click(), limited.click()]);
    free.usergroups[0].users = [];
    const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 16_000);
    onTestFinished(() => later.mockRestore());
    await vi.waitFor(async () => expect((await free.click()).groups).toEqual([]), { timeout: 10_000 });
    await expect(limited.click()).rejects.toThrow(/Click again in \d+ s/);
  });
});
