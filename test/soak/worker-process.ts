import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { APPROVERS, CAP } from './verdict.js';

/** Starts a worker in a process of its own, and resolves when it serves. `kill` is SIGKILL. */
export async function startWorkerProcess(settings) {
  const argument = JSON.stringify({ approvers: APPROVERS, cap: CAP, ...settings });
  const child = fork(fileURLToPath(new URL('jobs.mjs', import.meta.url)), [argument], { execArgv: [] });
  const exited = once(child, 'exit');
  await Promise.race([
    once(child, 'message'),
    exited.then(() => Promise.reject(new Error('The worker did not start.'))),
  ]);
  return {
    pid: child.pid,
    kill: () => Promise.resolve(child.kill('SIGKILL')).then(() => exited),
    pause: () => child.kill('SIGSTOP'),
    resume: () => child.kill('SIGCONT'),
  };
}
