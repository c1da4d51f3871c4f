/** A user's project: a job file, the embedded database, and one version of Countersign installed at a time. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

const ANY_PORTS = ['--port', '0', '--ui-port', '0', '--inbox-port', '0'];

export function newProject(bankUrl) {
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-upgrade-'));
  const modules = join(cwd, 'node_modules');
  copyFileSync(new URL('jobs.mjs', import.meta.url), join(cwd, 'jobs.mjs'));
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('TEMPORAL_'));
  const env = { ...Object.fromEntries(inherited), BANK_URL: bankUrl };
  const commands = [];

  function command(...args) {
    const main = join(modules, 'countersign', 'dist', 'worker', 'main.js');
    const child = spawn(process.execPath, [main, ...args], { cwd, env });
    let log = '';
    child.stderr.on('data', (text) => {
      log += text;
    });
    const ended = once(child, 'exit').then(() => log);
    const stop = (signal) => Promise.resolve(child.kill(signal)).then(() => ended);
    commands.push(stop);
    return { lines: createInterface(child.stdout), ended, stop };
  }

  return {
    command,
    install(folder) {
      rmSync(modules, { recursive: true, force: true });
      mkdirSync(modules);
      const zod = dirname(createRequire(join(folder, 'package.json')).resolve('zod/package.json'));
      symlinkSync(folder, join(modules, 'countersign'), 'junction');
      symlinkSync(zod, join(modules, 'zod'), 'junction');
    },
    /** Runs `countersign dev`, and resolves when it is ready. */
    async dev(...files) {
      const { lines, ended, stop } = command('dev', ...files, ...ANY_PORTS, '--json');
      const [line] = await Promise.race([once(lines, 'line'), ended.then(() => [])]);
      if (!line) throw new Error(`countersign dev did not start:\n${await ended}`);
      return { address: JSON.parse(line).address, stop };
    },
    async remove() {
      await Promise.all(commands.map((stop) => stop('SIGKILL')));
      rmSync(cwd, { recursive: true, maxRetries: 5 });
    },
  };
}
