/** Makes projects outside the checkout that depend on the package, in each way that the manual gives. */

import { execFile } from 'node:child_process';
import { cp, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';
import { temporalAddress, uniqueName } from '../support/server.js';

const { version, peerDependencies, dependencies } = JSON.parse(await readFile('package.json', 'utf8'));
export const root = await mkdtemp(join(tmpdir(), 'countersign install '));
export const repository = join(root, 'repository');
const TARBALL = `countersign-${version}.tgz`;
const sources = {
  tarball: `./vendor/${TARBALL}`,
  'git URL': `git+${pathToFileURL(repository)}`,
};
const PNPM = resolve('node_modules/.bin/pnpm');

/** As in a new shell: without what `npm run` and vitest add, which would lend the checkout's packages. */
export const environment = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(npm_|VITEST|NODE_PATH$|INIT_CWD$)/.test(name)),
  ),
  PATH: process.env.PATH.replace(/[^:]*node_modules[^:]*:/g, ''),
  TEMPORAL_ADDRESS: temporalAddress(),
  NO_COLOR: '1',
};

export async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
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
  // Packing builds, which in the checkout would change files under other tests.
  await symlink(resolve('node_modules'), join(repository, 'node_modules'));
  await run(repository, 'npm', 'pack', '--pack-destination', root);
  for (const made of ['node_modules', 'dist']) await rm(join(repository, made), { recursive: true });
});
afterAll(() => rm(root, { recursive: true, force: true }));

export async function install(
  source: keyof typeof sources,
  manager: string,
  type: string,
  beside: string[] = [],
): Promise<string> {
  const project = join(root, `${source} ${manager} ${type}`);
  await mkdir(project);
  await writeFile(join(project, 'package.json'), JSON.stringify({ private: true, type }));
  if (source === 'tarball') await cp(join(root, TARBALL), join(project, sources.tarball));
  const temporal = ['@temporalio/worker', '@temporalio/workflow'].map((name) => `${name}@${peerDependencies[name]}`);
  const packages = [sources[source], `zod@${dependencies.zod}`, ...temporal, ...beside];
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
