import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { BUNDLE_FILE, builtFile } from '../../worker/serving/bundle.js';

const FOLDERS = ['workflows', 'activities', 'worker', 'client'];
const FILES = ['index.ts', 'package-lock.json', 'tsconfig.json', 'tsconfig.build.json'];

const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder: string): string[] =>
  readdirSync(folder, { recursive: true }).map((path) => join(folder, path as string));

function buildIfStale(): void {
  // The first and the last that a build writes.
  const builtAt = Math.min(changedAt(builtFile('index.js')), changedAt(BUNDLE_FILE));
  const sources = [...FILES, ...FOLDERS, ...FOLDERS.flatMap(within)];
  if (sources.some((path) => changedAt(path) > builtAt)) execSync('npm run --silent build', { stdio: 'inherit' });
}

/** Workers load the built workflow bundle, and the command's tests run the built command. */
export default function setup(project: TestProject): void {
  buildIfStale();
  project.onTestsRerun(buildIfStale);
}
