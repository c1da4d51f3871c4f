import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { secretMask } from '../../activities/agents/mcp/address.js';
import { matches } from '../../worker/gateway/allow-rules.js';
import { jobNameOf } from '../../worker/gateway/job-name.js';
import { KeptReplies } from '../../worker/gateway/kept-replies.js';
import { loadNotifiers } from '../../worker/gateway/load-modules.js';
import { upstreamOf } from '../../worker/gateway/upstream-address.js';
import { BOUNDS } from '../../workflows/core/values/bounds.js';
import { sizeInBytes } from '../../workflows/core/values/json.js';
import { temporaryDirectory } from '../agents/support/servers.js';

const seeded = { seed: 5, numRuns: 2000 };
const madeOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });

test('in a pattern, * stands for any characters and all else for itself', () => {
  fc.assert(
    fc.property(madeOf('a', 'b', '.', '*'), madeOf('a', 'b', '.', '\n'), (pattern, name) => {
      const expected = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`, 's').test(name);
      expect(matches(pattern, name)).toBe(expected);
    }),
    seeded,
  );
});

test('a secret is hidden wherever in the address it was given', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^S[\w.$*(-]{7,30}$/), (secret) => {
      const addresses = [
        { command: 'server', env: { KEY: secret } },
        { command: 'server', args: ['--key', secret] },
        { command: 'server', args: [`--key=${secret}`] },
        { command: 'server', args: ['--header', `Authorization: Bearer ${secret}`] },
        { command: 'server', args: [`postgres://app:${secret}@db/shop`] },
        { command: 'server', args: [`https://example.com/mcp?key=${secret}&v=2`] },
        { command: 'server', env: { DB: `Host=db;Password=${secret};Port=1` } },
        { url: `https://example.com/${secret}/mcp` },
        { url: `https://example.com/mcp?v=2&key=${secret}` },
        { url: 'https://example.com', headers: { Authorization: `Bearer ${secret}` } },
      ];
      for (const address of addresses)
        expect(secretMask(address)(`Bad key '${secret}'!`)).toMatch(/^Bad key '\[[\w ]+]'!$/);
    }),
    { ...seeded, numRuns: 100 },
  );
});

test('flags, short words and paths that exist stay readable', () => {
  const text = `--verbose stdio ${process.cwd()}`;
  expect(secretMask({ command: 'server', args: text.split(' ') })(text)).toBe(text);
});

test.each([
  ['long', { content: [{ type: 'text', text: '\u0001'.repeat(BOUNDS.valueBytes) }] }],
  ['a large image', { content: [{ type: 'image', mimeType: 'image/png', data: 'A'.repeat(BOUNDS.valueBytes) }] }],
  ['deep', { content: [], structuredContent: JSON.parse(`${'{"a":'.repeat(100)}1${'}'.repeat(100)}`) }],
])('a result that is %s is cut to fit the record, and kept whole beside it', (_name, result) => {
  const replies = new KeptReplies((text) => text);
  const recorded = replies.toRecord('key', { result });
  expect(recorded.result._meta).toEqual({ 'countersign/shortened': true });
  expect(sizeInBytes(recorded)).toBeLessThan(BOUNDS.valueBytes);
  expect(replies.of({ idempotencyKey: 'key', result: recorded })).toEqual({ result });
});

test('gateways share a job only if their server and their approvers are the same, or their id says so', () => {
  const base = { name: 'Shop (EU)', upstream: { command: 'shop', env: { A: '1', B: '2' } }, approvers: ['a', 'b'] };
  const elsewhere = { ...base, upstream: { ...base.upstream, cwd: '/elsewhere' } };
  expect(jobNameOf(base)).toMatch(/^mcp_shop_eu_[0-9a-f]{16}$/);
  expect(jobNameOf({ ...base, upstream: { env: { B: '2', A: '1' }, command: 'shop' }, approvers: ['b', 'a'] })).toBe(
    jobNameOf(base),
  );
  const all = [base, elsewhere, { ...base, approvers: ['a'] }, { ...base, quorum: 2 }, { ...base, id: 'eu' }];
  expect(new Set(all.map(jobNameOf)).size).toBe(all.length);
  expect(jobNameOf({ ...elsewhere, id: 'eu' })).toBe(jobNameOf({ ...base, id: 'eu' }));
});

test('the command line names the variables and headers of the upstream', () => {
  const variables = { TOKEN: 'a$&b', OTHER: 'x' };
  expect(upstreamOf(['shop', '-v'], { env: ['TOKEN', 'MODE=a=b'] }, variables)).toEqual({
    command: 'shop',
    args: ['-v'],
    env: { TOKEN: 'a$&b', MODE: 'a=b' },
  });
  expect(upstreamOf(['HTTPS://example.com'], { header: [`Key:\${TOKEN}`] }, variables).headers).toEqual({
    Key: 'a$&b',
  });
});

test.each([
  [['shop'], { env: ['MISSING'] }, /MISSING is not set/],
  [['shop'], { header: ['A: b'] }, /--header goes with a URL/],
  [['https://example.com'], { env: ['A=b'] }, /--env goes with a command/],
  [['https://example.com'], { header: ['Bearer abc'] }, /"Name: value"/],
  [['https://example.com', 'more'], {}, /Nothing may follow/],
])('%j with %j is refused', (words, options, message) => {
  expect(() => upstreamOf(words, options, {})).toThrow(message);
});

test.each([
  ['notify.ts', "import { tell } from '@app/tell'; export default [tell];"],
  ['notify.mjs', 'export default function tell() {}'],
  ['notify.cjs', 'module.exports = [function tell() {}];'],
])('--notify %s loads as the rest of its project does', async (file, text) => {
  const directory = temporaryDirectory();
  writeFileSync(join(directory, 'tsconfig.json'), '{ "compilerOptions": { "paths": { "@app/*": ["./*"] } } }');
  writeFileSync(join(directory, 'tell.ts'), 'export function tell() {}');
  writeFileSync(join(directory, file), text);
  expect((await loadNotifiers(join(directory, file))).map(({ name }) => name)).toEqual(['tell']);
});
