import { existsSync } from 'node:fs';
import { copyFile, cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import spawn from 'cross-spawn';
import { z } from 'zod';
import { CountersignError } from '../../../workflows/core/values/error.js';
import { badOption } from '../fault.js';

const require = createRequire(import.meta.url);
const ROOT = dirname(require.resolve('countersign/package.json'));
const OWN: {
  version: string;
  files: string[];
  dependencies: { zod: string };
  devDependencies: { vitest: string };
} = require('countersign/package.json');

const FILES = ['job.ts', 'job.test.ts'];
const IGNORED = 'node_modules\n.countersign\n*.env\n*.key\n';

const Names = z.record(z.string(), z.string()).optional();
const Manifest = z.looseObject({ scripts: Names, dependencies: Names, devDependencies: Names });
type Manifest = z.infer<typeof Manifest>;

/** Adds the starter to a project, new or not, and replaces nothing that is the user's. */
export async function writeStarter(directory: string): Promise<{ written: string[]; testCommand: string }> {
  const at = (name: string): string => resolve(directory, name);
  const taken = FILES.find((name) => existsSync(at(name)));
  if (taken) throw badOption(`${at(taken)} exists. Move it, or name another directory.`);
  await mkdir(directory, { recursive: true }).catch((cause: Error) => {
    throw badOption(`Cannot write in ${directory}: ${cause.message}`, { cause });
  });
  const text = existsSync(at('package.json'))
    ? await readFile(at('package.json'), 'utf8')
    : '{ "private": true, "type": "module" }';
  const manifest = parseManifest(text, at('package.json'));
  const written = [...FILES, 'package.json'];

  const has = (name: string): boolean => name in { ...manifest.dependencies, ...manifest.devDependencies };
  if (!has('countersign')) {
    const tarball = await packInto(at('vendor'));
    manifest.dependencies = { ...manifest.dependencies, countersign: `file:vendor/${tarball}` };
    written.push(`vendor/${tarball}`);
  }
  if (!has('zod')) manifest.dependencies = { ...manifest.dependencies, zod: OWN.dependencies.zod };
  if (!has('vitest')) manifest.devDependencies = { ...manifest.devDependencies, vitest: OWN.devDependencies.vitest };
  const ownTests = manifest.scripts?.test && !manifest.scripts.test.includes('no test specified');
  if (!ownTests) manifest.scripts = { ...manifest.scripts, test: 'vitest run' };

  const json = `${JSON.stringify(manifest, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2)}\n`;
  await writeFile(at('package.json'), text.includes('\r\n') ? json.replaceAll('\n', '\r\n') : json);
  for (const name of FILES) await copyFile(join(ROOT, 'examples', 'starter', name), at(name));
  if (!existsSync(at('.gitignore'))) {
    await writeFile(at('.gitignore'), IGNORED);
    written.push('.gitignore');
  }
  return { written, testCommand: ownTests ? 'npx vitest run job.test.ts' : 'npm test' };
}

function parseManifest(text: string, file: string): Manifest {
  try {
    const manifest = JSON.parse(text.replace(/^\ufeff/, ''));
    Manifest.parse(manifest);
    // Not zod's copy, which would reorder the keys.
    return manifest;
  } catch (cause) {
    const reason = cause instanceof z.ZodError ? z.prettifyError(cause) : (cause as Error).message;
    throw new CountersignError('invalid_input', `${file} is not a valid package.json: ${reason}`, { cause });
  }
}

/** The package is in no registry, so a new project carries this very copy. */
async function packInto(folder: string): Promise<string> {
  // A copy without scripts, since npm would run the build, which an installed package cannot.
  const copy = await mkdtemp(join(tmpdir(), 'countersign-pack-'));
  try {
    for (const name of [...OWN.files, 'README.md', 'LICENSE'].filter((name) => existsSync(join(ROOT, name)))) {
      await cp(join(ROOT, name), join(copy, name), { recursive: true });
    }
    await writeFile(join(copy, 'package.json'), JSON.stringify({ ...OWN, scripts: undefined }, null, 2));
    await mkdir(folder, { recursive: true });
    const { status, stderr, error } = spawn.sync('npm', ['pack', '--pack-destination', folder], { cwd: copy });
    if (status !== 0) throw new CountersignError('not_set_up', `npm pack failed: ${error?.message ?? stderr}`);
    return `countersign-${OWN.version}.tgz`;
  } finally {
    await rm(copy, { recursive: true });
  }
}
