/** The frameworks are large and two of them ask for Node.js 22, so they have a package of their own. */

import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const FOLDER = fileURLToPath(new URL('frameworks', import.meta.url));
const ROOT = join(FOLDER, '../../..');

/** Installs them once, and links them to where the adapters and the agents look for them. */
export function installFrameworks(): void {
  const { dependencies } = JSON.parse(readFileSync(join(FOLDER, 'package.json'), 'utf8'));
  const installed = (name: string): string => join(FOLDER, 'node_modules', name);
  if (!Object.keys(dependencies).every((name) => existsSync(installed(name)))) {
    // Standard output is kept for results.
    execSync('npm ci --ignore-scripts --no-audit --no-fund', { cwd: FOLDER, stdio: ['ignore', 2, 2] });
  }
  for (const name of Object.keys(dependencies)) {
    const link = join(ROOT, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    if (!existsSync(link)) symlinkSync(installed(name), link, 'junction');
  }
}
