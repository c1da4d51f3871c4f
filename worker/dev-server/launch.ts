import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { ATTRIBUTES } from '../../workflows/core/protocol/names.js';
import { CountersignError } from '../../workflows/core/values/error.js';
import { LOOPBACK } from '../ports.js';
import { typeNameOf } from '../serving/search-attributes.js';
import { endWithThisProcess } from '../watchdog.js';
import { DATABASE_FILE } from './database-file.js';

export interface ServerExit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface ServerProcess {
  pid: number;
  exited: Promise<ServerExit>;
  /** Resolves once the process is gone. */
  kill(): Promise<void>;
}

const SETTINGS = {
  // At the stock rates every hop between a workflow and an activity waits about 50 ms.
  'history.transferProcessorMaxPollRPS': 10_000,
  'history.timerProcessorMaxPollRPS': 10_000,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  // Jobs take turns on a shared queue. It changes only queues that have seen a fairness key.
  'matching.autoEnableV2': true,
  'system.enableActivityEagerExecution': true,
  // As in production. The dev server would read the attributes' names from the database for every call.
  'system.forceSearchAttributesCacheRefreshOnRead': false,
  // The limit on Postgres, so that an id that works here works in production.
  'limit.maxIDLength': 255,
  'frontend.enableServerVersionCheck': false,
};
const PRAGMAS = [
  'journal_mode=wal',
  // FULL: a commit is on the disk before it is acknowledged.
  'synchronous=2',
  // Both in pages. The stock log of 1,000 is full after a few runs.
  'wal_autocheckpoint=10000',
  'cache_size=16000',
];
const START_TIMEOUT_MS = 60_000;

/** The server opens this port on the side, and crashes if it cannot, even after it has said that it serves. */
async function askWebUi(port: number, signal: AbortSignal): Promise<void> {
  const [response] = await once(get({ host: LOOPBACK, port, method: 'HEAD', agent: false, signal }), 'response');
  (response as IncomingMessage).resume();
}

/** Runs Temporal's dev server on the database in `folder`, and resolves when it serves. */
export async function launch(program: string, folder: string, port: number, uiPort?: number): Promise<ServerProcess> {
  const flags = [
    // A relative name, since SQLite would read "?", "#" and "%" in a path as parts of a URI.
    `--db-filename=${DATABASE_FILE}`,
    `--ip=${LOOPBACK}`,
    `--port=${port}`,
    uiPort ? `--ui-port=${uiPort}` : '--headless',
    ...PRAGMAS.map((pragma) => `--sqlite-pragma=${pragma}`),
    ...Object.entries(SETTINGS).map(([key, value]) => `--dynamic-config-value=${key}=${value}`),
    ...Object.values(ATTRIBUTES).map(({ name, type }) => `--search-attribute=${name}=${typeNameOf(type)}`),
  ];
  // Detached, so that a Ctrl-C reaches only this process, which stops its workers first.
  const server = spawn(program, ['server', 'start-dev', ...flags], {
    detached: true,
    windowsHide: true,
    cwd: folder,
    env: { GOGC: '400', ...process.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const failure = (reason: string): CountersignError =>
    new CountersignError('not_set_up', `Temporal's server (${program}) did not start in ${folder}: ${reason}`);
  await once(server, 'spawn').catch((error: Error) => Promise.reject(failure(error.message)));
  const pid = server.pid as number;
  endWithThisProcess(server);
  const exited = once(server, 'close').then(([code, signal]): ServerExit => ({ code, signal }));
  // Every commit is durable, so there is nothing for a slower stop to save.
  const kill = async (): Promise<void> => {
    server.kill('SIGKILL');
    await exited;
  };

  // A log that cannot be written must not stop the server.
  const log = createWriteStream(join(folder, 'server.log')).on('error', () => {});
  void exited.then(() => log.end());
  let lastWords = '';
  server.stderr.on('data', (text: Buffer) => {
    lastWords = `${lastWords}${text}`.slice(-1000);
    log.write(text);
  });
  const signal = AbortSignal.timeout(START_TIMEOUT_MS);
  // The server prints its addresses once it serves, and nothing before that.
  const serves = once(server.stdout, 'data', { signal }).then(() => (uiPort ? askWebUi(uiPort, signal) : undefined));
  const problem = await Promise.race([
    serves.then(
      () => undefined,
      (error: Error) => (signal.aborted ? `no answer in ${START_TIMEOUT_MS / 1000} s` : `its Web UI: ${error.message}`),
    ),
    exited.then(({ code, signal }) => lastWords.trim().split('\n').at(-1) || `it ended with ${signal ?? code}`),
  ]);
  if (problem === undefined) return { pid, exited, kill };
  await kill();
  throw failure(problem);
}
