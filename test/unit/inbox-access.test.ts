import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createListPacer } from '../../client/inbox/pacing.js';
import { readSettings } from '../../client/inbox/settings.js';
import { admit, isListed, personFromClaims } from '../../client/inbox/sign-in/access.js';
import { createSeal } from '../../client/inbox/sign-in/seal.js';
import { returnAddress } from '../../client/inbox/sign-in/session.js';

const production = {
  COUNTERSIGN_INBOX_HOST: '0.0.0.0',
  COUNTERSIGN_INBOX_URL: 'https://inbox.example.com',
  COUNTERSIGN_INBOX_SECRET: 'x'.repeat(32),
  COUNTERSIGN_INBOX_ALLOW: ' @Example.com ,\r\nGroup: Staff,',
  COUNTERSIGN_OIDC_ISSUER: 'https://id.example.com',
  COUNTERSIGN_OIDC_CLIENT_ID: 'inbox',
  COUNTERSIGN_OIDC_CLIENT_SECRET: 'secret',
};

describe('settings', () => {
  test('lists are read as people type them', () => {
    expect(readSettings(production)).toMatchObject({
      allowed: ['@example.com', 'group:staff'],
      auditors: [],
      people: [],
    });
    expect(readSettings({}, { as: ['Lead@example.com = Support, group:finance', 'b'] })).toMatchObject({
      people: [{ name: 'lead@example.com', groups: ['support', 'finance'] }, { name: 'b' }],
      auditors: ['lead@example.com'],
    });
  });

  test.each([
    { COUNTERSIGN_INBOX_HOST: '0.0.0.0' },
    { COUNTERSIGN_INBOX_HOST: '::' },
    { COUNTERSIGN_INBOX_HOST: '127.example.com' },
    { COUNTERSIGN_INBOX_URL: 'https://inbox.example.com' },
  ])('%j is refused without real sign-in', (env) => {
    expect(() => readSettings(env)).toThrow(/only with real sign-in/);
  });

  test.each([
    ['INBOX_URL', ''],
    ['INBOX_URL', 'http://inbox.example.com'],
    ['INBOX_URL', 'https://example.com/inbox'],
    ['INBOX_PORT', '80a'],
    ['INBOX_SECRET', ''],
    ['INBOX_SECRET', 'short'],
    ['INBOX_ALLOW', ' '],
    ['OIDC_ISSUER', 'http://id.example.com'],
    ['OIDC_ISSUER', 'https://login.microsoftonline.com/common/v2.0'],
    ['OIDC_ISSUER', 'https://login.microsoftonline.com/Organizations/v2.0/'],
    ['OIDC_CLIENT_ID', ''],
  ])('a fault in %s (%j) is named', (name, value) => {
    expect(() => readSettings({ ...production, [`COUNTERSIGN_${name}`]: value })).toThrow(`COUNTERSIGN_${name}`);
  });

  test('sign-in links are off beside a provider', () => {
    expect(() => readSettings(production, { as: ['lead'] })).toThrow(/--as/);
  });
});

describe('identity', () => {
  const claimNames = { nameClaim: 'email', groupsClaim: 'groups' };

  test.each([
    ['Lead@Example.com', true],
    ['lead@notexample.com', false],
    ['lead@example.com.example.org', false],
    ['lead@example.org@example.com', false],
  ])('%s in the domain example.com: %s', (name, expected) => {
    expect(isListed({ name }, ['@example.com'])).toBe(expected);
  });

  test('a name that looks like a group is not let in', () => {
    expect(() => admit({ name: 'group:finance', groups: [] }, { allowed: ['anyone'] })).toThrow(/cannot use/);
  });

  test.each([undefined, false, 'false'])('an address whose verification is %j names nobody', (email_verified) => {
    const claims = { email: 'lead@example.com', email_verified };
    expect(() => personFromClaims(claims, claimNames, { withSlack: false })).toThrow(/verified/);
  });

  test('nobody gets one name in the inbox and another in Slack', () => {
    const claims = { sub: '1234', email: 'lead@example.com', groups: 'finance' };
    const bySubject = { ...claimNames, nameClaim: 'sub' };
    expect(personFromClaims(claims, bySubject, { withSlack: false })).toEqual({ name: '1234', groups: ['finance'] });
    expect(() => personFromClaims(claims, bySubject, { withSlack: true })).toThrow(/must be your email/);
  });

  test('a seal opens only with its secret, for its purpose and in its time', async () => {
    const token = await createSeal('one').close('link', { name: 'lead' }, 60);
    expect(await createSeal('one').open('link', token)).toEqual({ name: 'lead' });
    expect(await createSeal('two').open('link', token)).toBeUndefined();
    expect(await createSeal('one').open('session', token)).toBeUndefined();
    vi.setSystemTime(Date.now() + 61_000);
    onTestFinished(() => vi.useRealTimers());
    expect(await createSeal('one').open('link', token)).toBeUndefined();
  });

  test('signing in returns to the inbox, whatever address was asked for', () => {
    const home = new URL('https://inbox.example.com');
    const parts = fc.constantFrom('/', '\\', '.', '@', ':', '\t', 'https:', 'blob:', 'example.org', home.origin);
    fc.assert(
      fc.property(fc.array(parts), (wanted) => returnAddress(wanted.join(''), home).startsWith(home.href)),
      { seed: 1, numRuns: 2000 },
    );
    expect(returnAddress('/run?id=a%2Fb', home)).toBe('https://inbox.example.com/run?id=a%2Fb');
  });
});

describe('list pacing', () => {
  test('fifty viewers are told to make five requests a second between them', () => {
    const pacer = createListPacer();
    expect(pacer.refreshAfterMs('viewer 0')).toBe(2000);
    const waits = Array.from({ length: 50 }, (_, index) => pacer.refreshAfterMs(`viewer ${index}`));
    expect(waits.at(-1)).toBe(10_000);
  });

  test('fifty requests at once go out at no more than eight a second', async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const pacer = createListPacer();
    const turns = Promise.all(Array.from({ length: 50 }, () => pacer.turn().then(Date.now)));
    await vi.runAllTimersAsync();
    const times = await turns;
    expect(Math.min(...times.slice(8).map((time, index) => time - times[index]))).toBeGreaterThanOrEqual(1000);
  });
});
