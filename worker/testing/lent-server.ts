/** Time-skipping servers for `testRun`. A server has one clock, so it serves one run at a time, and then the next. */

import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { WorkflowClient } from '@temporalio/client';
import { poll } from '../../client/temporal/poll.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { freePort, LOOPBACK } from '../ports.js';
import { Spares } from '../spares.js';
import { endWithThisProcess } from '../watchdog.js';
import { Clock } from './clock.js';
import { resolveTestServer } from './resolve-test-server.js';

const START_WAITS_MS = Array<number>(600).fill(100);
/** A free clock jumps this far at once. It outlasts the time-outs that ended tasks have left behind. */
const TRIAL = { jumpMs: 60_000, withinMs: 5000 };

const TASK_OPENS = /^(workflow|activity)TaskScheduled/;
const TASK_CLOSES = /^(workflow|activity)Task(Completed|Failed|TimedOut|Canceled)/;

export interface Loan {
  address: string;
  /** A new one, so no run sees another's memory, locks or totals. */
  namespace: string;
  clock: Clock;
}

interface Server extends Omit<Loan, 'namespace'> {
  end(): Promise<void>;
}

const spares = new Spares<Server>();

/** Unlike the SDK's, this server does not keep the process alive. */
async function startServer(): Promise<Server> {
  const program = await resolveTestServer();
  const port = await freePort(0, "Temporal's test server");
  const failure = (reason: string): CountersignError =>
    new CountersignError('not_set_up', `Temporal's test server (${program}) did not start: ${reason}`);
  const child: ChildProcess = spawn(program, [String(port)], { stdio: 'ignore', windowsHide: true });
  await once(child, 'spawn').catch((error: Error) => Promise.reject(failure(error.message)));
  endWithThisProcess(child);
  const address = `${LOOPBACK}:${port}`;
  const clock = await poll(START_WAITS_MS, async () => {
    const ended = child.signalCode ?? child.exitCode;
    if (ended !== null) throw failure(`it ended with ${ended}`);
    // A new connection each time, since one that was refused waits ever longer before it tries again.
    const attempt = Clock.at(address);
    return attempt.nowMs().then(
      () => attempt,
      () => attempt.close().then(() => undefined),
    );
  });
  const end = async (): Promise<void> => {
    child.kill('SIGKILL');
    await clock?.close();
  };
  if (!clock) throw await end().then(() => failure('no answer in a minute'));
  const server = { address, clock, end };
  child.once('exit', () => spares.forget(server)).unref();
  return server;
}

/** A task that no worker takes holds the clock for good, even once its workflow is terminated. */
async function endWorkflows({ clock, namespace }: Loan): Promise<void> {
  const workflows = new WorkflowClient({ connection: clock, namespace });
  const { executions } = await clock.workflowService.listOpenWorkflowExecutions({ namespace });
  for (const { execution } of executions) {
    const handle = workflows.getHandle(execution?.workflowId ?? '');
    await handle.terminate();
    const kinds = ((await handle.fetchHistory()).events ?? []).flatMap((event) => Object.keys(event));
    const count = (pattern: RegExp): number => kinds.filter((kind) => pattern.test(kind)).length;
    for (let open = count(TASK_OPENS) - count(TASK_CLOSES); open > 0; open--) await clock.release();
  }
}

/** The trial fails if the clock is still held, and if it was let go too often. */
async function takeBack(server: Server, loan: Loan): Promise<void> {
  try {
    await endWorkflows(loan);
    await loan.clock.withDeadline(Date.now() + TRIAL.withinMs, () => loan.clock.sleep(TRIAL.jumpMs));
    spares.keep(server);
  } catch {
    await server.end();
  }
}

/** `use` must have stopped its workers by the time that it settles. */
export async function withTestServer<Result>(use: (loan: Loan) => Promise<Result>): Promise<Result> {
  const server = spares.take() ?? (await startServer());
  const loan = { address: server.address, clock: server.clock, namespace: `test-${randomUUID()}` };
  try {
    return await use(loan);
  } finally {
    await takeBack(server, loan);
  }
}
