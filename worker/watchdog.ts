import { type ChildProcess, spawn } from 'node:child_process';

/** Its input closes when this process ends, even by SIGKILL. */
const WATCHDOG = `process.stdin.on('close', () => process.kill(Number(process.argv[1]), 'SIGKILL')).resume()`;

/** Kills `child` when this process ends, however it ends. */
export function endWithThisProcess(child: ChildProcess): void {
  const watchdog = spawn(process.execPath, ['--eval', WATCHDOG, String(child.pid)], {
    detached: true,
    windowsHide: true,
    env: { ...process.env, NODE_OPTIONS: '' },
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  watchdog.unref();
  child.once('exit', () => watchdog.kill('SIGKILL'));
}
