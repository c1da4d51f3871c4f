import { afterEach, expect, test, vi } from 'vitest';
import { createLog } from '../../worker/telemetry/log.js';

afterEach(() => void vi.unstubAllEnvs());

function capture(format) {
  const lines = [];
  return { lines, log: createLog({ format }, { write: (line) => lines.push(line) }) };
}

test.each(['json', 'text'])('%s logs hold no secret', (format) => {
  vi.stubEnv('SHOP_API_KEY', 'from"the\\environment');
  const { lines, log } = capture(format);
  const cause = new Error('refused postgres://shop:hunter2@db/shop with Bearer abcdefghijklmnop0123');
  const error = Object.assign(new Error('bad key from"the\\environment', { cause }), { body: 'on the error' });
  const meta = { error, taskToken: 'a task token', headers: { Authorization: 'a header' }, workflowId: 'refund/O-17' };
  log.warn(Object.assign(meta, { circle: meta }), 'Failed with from"the\\environment');
  expect(lines).toHaveLength(1);
  expect(lines[0]).not.toMatch(/environment|hunter2|abcdefgh|on the error|a task token|a header/);
  expect(lines[0]).toContain('refund/O-17');
  expect(lines[0]).toContain('bad key [hidden]');
});

test('a terminal gets one inert line for each warning, and nothing below that', () => {
  const { lines, log } = capture('text');
  log.info('Started');
  log.warn({ workflowId: 'refund/O-17', attempt: 2, error: new Error('a\n\u001b[2Jb') }, 'Activity failed');
  expect(lines).toEqual(['warn: Activity failed (refund/O-17): a\\n\\u001b[2Jb\n']);
});

test('the level is read as people type it, and an unknown one is named', () => {
  vi.stubEnv('COUNTERSIGN_LOG_LEVEL', ' DEBUG ');
  expect(createLog().level).toBe('debug');
  vi.stubEnv('COUNTERSIGN_LOG_LEVEL', 'loud');
  expect(() => createLog()).toThrow('COUNTERSIGN_LOG_LEVEL is "loud"');
});
