/** The package as strangers get it: from a tarball or a git URL, into empty projects outside the checkout. */

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cp, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { environment, install, root, run } from './projects.js';

const TSC = resolve('node_modules/.bin/tsc');

test.each([
  ['tarball', 'npm', 'module', ['ai@7']],
  ['tarball', 'pnpm', 'commonjs', ['ai@6']],
  ['git URL', 'npm', 'commonjs', []],
  ['git URL', 'pnpm', 'module', []],
] as const)('from a %s, with %s, in a %s project, beside %j: a run finishes', async (source, manager, type, beside) => {
  const project = await install(source, manager, type, [...beside]);
  await cp('test/install/project', project, { recursive: true });
  if (type === 'commonjs') {
    await writeFile(
      join(project, 'workflows.js'),
      `Object.assign(exports, require('countersign/workflow'), require('@temporalio/workflow'));`,
    );
  }
  for (const program of ['import.mjs', 'require.cjs']) {
    const printed = await run(project, 'node', program);
    expect(JSON.parse(printed.trim().split('\n').at(-1))).toEqual({ paid: 'paid 42', runtimes: 1 });
  }

  const command = join(project, 'node_modules', '.bin', 'countersign');
  await run(project, command, 'init');
  await run(project, TSC, '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', 'job.ts');
  const serving = execFile(command, ['dev', 'job.ts', '--json', '--port=0', '--ui-port=0', '--inbox-port=0'], {
    cwd: project,
    env: environment,
  });
  const ended = once(serving, 'close');
  try {
    const { value: line } = await createInterface(serving.stdout)[Symbol.asyncIterator]().next();
    const { jobs, inbox } = JSON.parse(line);
    expect(jobs).toEqual(['refund']);
    expect((await fetch(`${inbox}/healthz`)).status).toBe(200);
  } finally {
    serving.kill();
    await ended;
  }
});

test('what init writes passes its own tests', async () => {
  const project = join(root, 'new project');
  await run(root, 'node', resolve('dist/worker/main.js'), 'init', project);
  await run(project, 'npm', 'install', '--no-audit');
  expect(await run(project, 'npm', 'test')).toMatch(/Tests +3 passed/);
});
