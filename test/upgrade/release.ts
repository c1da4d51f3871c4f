/** Builds the last release from git, once. */

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import spawn from 'cross-spawn';

/** Version 0.1.0. */
const COMMIT = '754a9d8';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const git = (...args) => execFileSync('git', args, { cwd: ROOT, maxBuffer: 2 ** 28 });

function npm(cwd, ...args) {
  const { status, stdout, stderr } = spawn.sync('npm', args, { cwd, encoding: 'utf8' });
  if (status !== 0) throw new Error(`npm ${args.join(' ')} failed for the release:\n${stdout}${stderr}`);
}

/** Whether every package that the release names is installed here, at the version that it locked. */
function packagesAreInstalled() {
  const { packages } = JSON.parse(git('show', `${COMMIT}:package-lock.json`).toString());
  const { dependencies, devDependencies, peerDependencies } = packages[''];
  return Object.keys({ ...dependencies, ...devDependencies, ...peerDependencies }).every((name) => {
    const manifest = join(ROOT, 'node_modules', name, 'package.json');
    const installed = existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version;
    return installed === packages[`node_modules/${name}`].version;
  });
}

/** Returns the folder of the built package. It lies under `node_modules`, so it finds the packages that are there. */
export function buildRelease() {
  if (spawn.sync('git', ['cat-file', '-e', COMMIT], { cwd: ROOT }).status !== 0)
    throw new Error(`This clone lacks the release's commit, ${COMMIT}. Run git fetch --unshallow.`);
  const sharesPackages = packagesAreInstalled();
  const folder = join(ROOT, 'node_modules', '.cache', `countersign-${COMMIT}${sharesPackages ? '' : '-apart'}`);
  const stamp = join(folder, 'built');
  if (existsSync(stamp)) return folder;

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-x', '-f', '-'], { cwd: folder, input: git('archive', COMMIT) });
  // The build reads licences by their path. The link is a loop, so it does not stay.
  const modules = join(folder, 'node_modules');
  if (sharesPackages) symlinkSync(join(ROOT, 'node_modules'), modules, 'junction');
  else npm(folder, 'ci', '--ignore-scripts', '--prefer-offline', '--no-audit');
  npm(folder, 'run', 'build');
  if (sharesPackages) unlinkSync(modules);
  writeFileSync(stamp, '');
  return folder;
}

/** Before any test file, since two that built it at once would spoil each other's build. */
export function setup() {
  buildRelease();
}
