/** Package managers that fail are scripts on PATH. Temporal's download service is a stand-in that fills the SDK's folder. */

import { mkdir, mkdtemp, readdir, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { resolveTemporal } from '../../worker/dev-server/resolve-temporal.js';
import { resolveTestServer } from '../../worker/testing/resolve-test-server.js';

const { PATH } = process.env;

/** A machine with an empty cache, and on PATH only these programs, which fail. */
async function newMachine(programs: string[]) {
  const home = await mkdtemp(join(tmpdir(), 'first start '));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
    await rm(home, { recursive: true });
  });
  await mkdir(join(home, 'bin'));
  for (const name of programs) {
    await writeFile(join(home, 'bin', name), `#!/bin/sh\necho "${name} finds no such package" >&2; exit 1`, {
      mode: 0o755,
    });
  }
  vi.stubEnv('PATH', join(home, 'bin'));
  vi.stubEnv('XDG_CACHE_HOME', home);
  vi.stubEnv('COUNTERSIGN_TEMPORAL_CLI', '');
  return join(home, 'countersign');
}

describe.each([
  { resolve: resolveTemporal, tools: ['micromamba'], start: 'createLocal', prefix: 'temporal', advice: /on PATH/ },
  {
    resolve: resolveTestServer,
    tools: ['mvn', 'java'],
    start: 'createTimeSkipping',
    prefix: 'temporal-test-server',
    advice: /Install Java/,
  },
] as const)('$prefix', ({ resolve, tools, start, prefix, advice }) => {
  test('where the package manager fails, one version is downloaded, and kept however old it gets', async () => {
    const real = await resolve();
    await newMachine([...tools]);
    const original = TestWorkflowEnvironment[start].bind(TestWorkflowEnvironment);
    const download = vi.spyOn(TestWorkflowEnvironment, start).mockImplementation(async ({ server }) => {
      const path = join(server.executable.downloadDir, `${prefix}-${server.executable.version}`);
      await writeFile(path, `#!/bin/sh\nPATH='${PATH}' exec '${real}' "$@"`, { mode: 0o755 });
      return original({ server: { ...server, executable: { type: 'existing-path', path } } });
    });
    const program = await resolve();
    expect(program).toMatch(/-v\d+\.\d+\.\d+$/);
    await utimes(program, 0, 0);
    expect(await resolve()).toBe(program);
    expect(download).toHaveBeenCalledOnce();
  });

  test('where nothing works, the error says what to install and why each way failed', async () => {
    const cache = await newMachine([...tools]);
    vi.spyOn(TestWorkflowEnvironment, start).mockRejectedValue(new Error('no route'));
    const { code, message } = await resolve().catch((error) => error);
    expect(code).toBe('not_set_up');
    expect(message.split('\n')).toEqual([
      expect.stringMatching(advice),
      expect.stringContaining(`${tools[0]} finds no such package`),
      expect.stringContaining('no route'),
    ]);
    expect(await readdir(cache)).toEqual([]);
  });
});
