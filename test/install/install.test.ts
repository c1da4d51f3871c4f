/** The package as strangers get it: from a tarball or a git URL, into empty projects outside the checkout. */

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { temporalAddress, uniqueName } from '../support/server.js';

const { version, peerDependencies, dependencies } = JSON.parse(await readFile('package.json', 'utf8'));
const root = await mkdtemp(join(tmpdir(), 'countersign install '));
const repository = join(root, 'repository');
const sources = {
  tarball: `file:${join(root, `countersign-${version}.tgz`)}`,
  'git URL': `git+${pathToFileURL(repository)}`,
};
const PNPM = resolve('node_modules/.bin/pnpm');
const TSC = resolve('node_modules/.bin/tsc');

/** As in a new shell: without what `npm run` and vitest add, which would lend the checkout's packages. */
const environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST|NODE_PATH$|INIT_CWD$)/.test(name)),
  ),
  PATH: process.env.PATH.replace(/[^:]*node_modules[^:]*:/g, ''),
  TEMPORAL_ADDRESS: temporalAddress(),
  NO_COLOR: '1',
};

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const env = { ...environment, JOB_NAME: uniqueName('payout') };
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, timeout: 500_000 }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

beforeAll(async () => {
  // The files as they are now, committed or not.
  const filter = (path: string) => !/^(\.git|node_modules|dist|\.countersign)$|\.env$/.test(relative('.', path));
  await cp('.', repository, { recursive: true, filter });
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  await run(repository, 'git', 'init');
  await run(repository, 'git', 'add', '--all');
  await run(repository, 'git', ...author, 'commit', '--message', 'Everything');
  await run('.', 'npm', 'pack', '--pack-destination', root);
});
afterAll(() => rm(root, { recursive: true, force: true }));

async function install(source: keyof typeof sources, manager: string, type: string): Promise<string> {
  const project = join(root, `${source} ${manager} ${type}`);
  await mkdir(project);
  await writeFile(join(project, 'package.json'), JSON.stringify({ private: true, type }));
  const temporal = ['@temporalio/worker', '@temporalio/workflow'].map((name) => `${name}@${peerDependencies[name]}`);
  const packages = [sources[source], `zod@${dependencies.zod}`, ...temporal];
  if (manager === 'npm') await run(project, 'npm', 'install', '--no-audit', ...packages);
  else {
    // pnpm builds a package from git only if that very commit is allowed.
    const commit = (await run(repository, 'git', 'rev-parse', 'HEAD')).trim();
    const onlyBuiltDependencies = [`countersign@${sources['git URL']}#${commit}`];
    const settings = { hoist: false, strictPeerDependencies: true, onlyBuiltDependencies };
    await writeFile(join(project, 'pnpm-workspace.yaml'), JSON.stringify(settings));
    await run(project, PNPM, 'add', ...packages);
  }
  return project;
}

test.each([
  ['tarball', 'npm', 'module'],
  ['tarball', 'pnpm', 'commonjs'],
  ['git URL', 'npm', 'commonjs'],
  ['git URL', 'pnpm', 'module'],
] as const)('from a %s, with %s, in a %s project: a run finishes', async (source, manager, type) => {
  const project = await install(source, manager, type);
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
