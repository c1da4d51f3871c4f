/**
 * The commands of the Dockerfile's first stage, run by a shell on a copy of each kind of project, and then its entry
 * point. This needs no Docker engine, and so does not test the images or the second stage.
 */

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cp, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { environment, install, repository, root, run } from './projects.js';

const dockerfile = await readFile('Dockerfile', 'utf8');
const [, stage] = dockerfile.replaceAll('\\\n', '').split(/^FROM .*/m);
const commands = [...stage.matchAll(/^(ENV|RUN) (?:--\S+ )*(.*)/gm)].map(([, kind, text]) =>
  kind === 'ENV' ? `export ${text}` : `{ ${text}; }`,
);
const [program, ...entry] = JSON.parse(/^ENTRYPOINT (.*)/m.exec(dockerfile)[1]);

async function expectToServe(project: string, jobFile: string) {
  // At another depth, and alone: a build can reach nothing outside its context.
  const app = join(root, 'image', 'app');
  onTestFinished(() => rm(app, { recursive: true, force: true }));
  await cp(project, app, { recursive: true, filter: (path) => !/\/(node_modules|\.git)$/.test(path) });
  await run(app, 'sh', '-c', commands.join(' && '));

  const worker = execFile(program, [...entry, 'worker', jobFile], {
    cwd: app,
    env: { ...environment, NODE_ENV: 'production' },
  });
  const ended = once(worker, 'close');
  let log = '';
  for await (const line of createInterface(worker.stderr)) {
    log += `${line}\n`;
    if (line.includes('Serving refund')) worker.kill();
  }
  expect(log).toContain('Serving refund');
  expect(await ended).toEqual([0, null]);
}

test('a clone', () => expectToServe(repository, 'examples/starter/job.ts'));

test('a project that init made', async () => {
  const project = join(root, 'new project');
  await run(root, 'node', resolve('dist/worker/main.js'), 'init', project);
  await run(project, 'npm', 'install', '--no-audit', '--package-lock-only');
  await expectToServe(project, 'job.ts');
});

test.each([
  ['tarball', 'npm'],
  ['tarball', 'pnpm'],
  ['git URL', 'npm'],
  ['git URL', 'pnpm'],
] as const)('a project that installed from a %s, with %s', async (source, manager) => {
  const project = await install(source, manager, 'module');
  await cp('examples/starter/job.ts', join(project, 'job.ts'));
  await expectToServe(project, 'job.ts');
});
