import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

/** Starts a worker in a process of its own, and resolves when it serves. `kill` is SIGKILL. */
export async function startWorkerProcess(settings) {
  const child = fork(fileURLToPath(new URL('jobs.mjs', import.meta.url)), [JSON.stringify(settings)], { execArgv: [] });
  const exited = once(child, 'exit');
  await Promise.race([
    once(child, 'message'),
    exited.then(() => Promise.reject(new Error('The worker did not start.'))),
  ]);
  return { kill: () => Promise.resolve(child.kill('SIGKILL')).then(() => exited) };
}
