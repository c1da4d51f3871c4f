import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client, Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import sqlite from 'node-sqlite3-wasm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveTemporal } from '../../worker/dev-server/resolve-temporal.js';
import { startServer } from '../../worker/dev-server/start-server.js';
import { freePort } from '../../worker/ports.js';
import { missingSearchAttributes } from '../../worker/serving/search-attributes.js';

async function newDirectory() {
  const directory = await mkdtemp(join(tmpdir(), 'odd name #1 100%? '));
  onTestFinished(() => rm(directory, { recursive: true, force: true }));
  return directory;
}

async function start(directory, uiPort: number | false = false) {
  const server = await startServer({ directory, port: 0, uiPort });
  const connection = await Connection.connect({ address: server.address });
  onTestFinished(async () => {
    await connection.close();
    await server.stop();
  });
  return { ...server, connection, client: new Client({ connection }) };
}

test('a server that is killed comes back with its runs, its attributes and ten years of retention', async () => {
  const directory = await newDirectory();
  await mkdir(join(directory, 'temporal.partial'));
  await writeFile(join(directory, 'temporal.partial', 'temporal.db'), 'left by an interrupted first start');
  const first = await start(directory);
  await first.client.workflow.start('waits', { workflowId: 'kept', taskQueue: 'nobody' });
  await expect(startServer({ directory, port: 0, uiPort: false })).rejects.toThrow(
    `is in use by a server at ${first.address}`,
  );
  process.kill(first.pid, 'SIGKILL');
  expect(await first.exited).toEqual({ code: null, signal: 'SIGKILL' });

  const { client, connection, uiUrl } = await start(directory, 0);
  expect((await client.workflow.getHandle('kept').describe()).status.name).toBe('RUNNING');
  expect(await retentionDays({ connection })).toBe(3653);
  expect(await missingSearchAttributes(connection, 'default')).toEqual([]);
  expect((await fetch(uiUrl)).status).toBe(200);
});

const retentionDays = async ({ connection }) => {
  const { config } = await connection.workflowService.describeNamespace({ namespace: 'default' });
  return Number(config.workflowExecutionRetentionTtl.seconds) / 86_400;
};
const keepFor = ({ connection }, days) =>
  connection.workflowService.updateNamespace({
    namespace: 'default',
    config: { workflowExecutionRetentionTtl: msToTs(`${days} days`) },
  });

test('after a clean stop, a copy of the database file alone holds every run', async () => {
  const [directory, elsewhere] = [await newDirectory(), await newDirectory()];
  const first = await start(directory);
  const ids = Array.from({ length: 20 }, (_, index) => `run-${index}`);
  for (const workflowId of ids) await first.client.workflow.start('waits', { workflowId, taskQueue: 'nobody' });
  await keepFor(first, 5000);
  await mkdir(join(directory, 'temporal', 'temporal.db.lock'));
  await Promise.all([first.stop(), first.stop(), first.exited]);
  expect((await readdir(directory, { recursive: true })).sort()).toEqual(
    ['', '.gitignore', 'server.log', 'temporal.db'].map((name) => join('temporal', name)),
  );

  await mkdir(join(elsewhere, 'temporal'));
  await copyFile(join(directory, 'temporal', 'temporal.db'), join(elsewhere, 'temporal', 'temporal.db'));
  const copy = await start(elsewhere);
  const runs = await Promise.all(ids.map((id) => copy.client.workflow.getHandle(id).describe()));
  expect(runs.map(({ status }) => status.name)).toEqual(ids.map(() => 'RUNNING'));
  expect(await retentionDays(copy)).toBe(5000);
});

test('a retention that was lowered, or a database that was deleted, is back at ten years at the next start', async () => {
  const directory = await newDirectory();
  const first = await start(directory);
  await keepFor(first, 1);
  await first.stop();
  const second = await start(directory);
  expect(await retentionDays(second)).toBe(3653);

  // A crash leaves the old database's log behind.
  await second.client.workflow.start('waits', { workflowId: 'deleted', taskQueue: 'nobody' });
  process.kill(second.pid, 'SIGKILL');
  await second.exited;
  await rm(join(directory, 'temporal', 'temporal.db'));
  const third = await start(directory);
  expect(await retentionDays(third)).toBe(3653);
  await expect(third.client.workflow.getHandle('deleted').describe()).rejects.toThrow(/not found/);
});

test('only what Countersign searches by is indexed, and any other search still works', async () => {
  const directory = await newDirectory();
  const { client, connection, stop } = await start(directory);
  await client.workflow.start('waits', { workflowId: 'found', taskQueue: 'nobody' });
  const query = `WorkflowType = 'waits' AND TaskQueue = 'nobody'`;
  await expect.poll(async () => (await client.workflow.count(query)).count, { timeout: 30_000 }).toBe(1);
  const { config } = await connection.workflowService.describeNamespace({ namespace: 'default' });
  await stop();

  const database = new sqlite.Database(join(directory, 'temporal', 'temporal.db'));
  onTestFinished(() => database.close());
  database.exec('PRAGMA locking_mode = EXCLUSIVE');
  expect(database.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  const indexed = database
    .all(`SELECT sql FROM sqlite_master WHERE tbl_name = 'executions_visibility' AND sql LIKE 'CREATE INDEX%'`)
    .map(({ sql }) => /namespace_id, \(?(\w+)/.exec(sql)[1])
    .map((column) => config.customSearchAttributeAliases[column] ?? column);
  expect(indexed.sort()).toEqual(['COALESCE', 'CountersignJob', 'CountersignState', 'status', 'workflow_id']);
});

test('each mistake gets one error that names it, and leaves the directory usable', async () => {
  const directory = await newDirectory();
  const taken = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  const { port } = taken.address();
  await writeFile(join(directory, 'file'), '');
  const mistakes = [
    [{ port }, 'port_in_use', `Port ${port}, for Temporal, is in use`],
    [{ uiPort: port }, 'port_in_use', `Port ${port}, for Temporal's Web UI, is in use`],
    [{ port: 70_000 }, 'invalid_option', 'from 0 to 65535'],
    [{ port, uiPort: port }, 'invalid_option', 'cannot share'],
    [{ directory: join(directory, 'file') }, 'invalid_option', 'Cannot keep data in'],
  ];
  for (const [options, code, text] of mistakes) {
    await expect(startServer({ directory, port: 0, uiPort: false, ...options })).rejects.toMatchObject({
      code,
      message: expect.stringContaining(text),
    });
  }

  await writeFile(join(directory, 'temporal', 'temporal.db'), 'not a database, '.repeat(100));
  await rm(join(directory, 'temporal', 'temporal.db-wal'), { force: true });
  await expect(startServer({ directory, port: 0, uiPort: false })).rejects.toThrow(/did not start.*not a database/);

  vi.stubEnv('COUNTERSIGN_TEMPORAL_CLI', join(directory, 'absent'));
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(startServer({ directory, port: 0, uiPort: false })).rejects.toThrow('COUNTERSIGN_TEMPORAL_CLI is');
});

test('a server that says that it serves and then crashes is started again', async () => {
  const directory = await newDirectory();
  const program = join(directory, 'crashes-once');
  const script = `#!/bin/sh
    case "$*" in *--ui-port*) if [ ! -e crashed ]; then touch crashed; echo Serving; sleep 0.2; exit 2; fi; esac
    exec '${await resolveTemporal()}' "$@"`;
  await writeFile(program, script, { mode: 0o755 });
  vi.stubEnv('COUNTERSIGN_TEMPORAL_CLI', program);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { uiUrl } = await start(directory, 0);
  expect([existsSync(join(directory, 'temporal', 'crashed')), (await fetch(uiUrl)).status]).toEqual([true, 200]);
});

test('the server outlasts a Ctrl-C, but not its parent', async () => {
  const script = `
    import { startServer } from './dist/worker/dev-server/start-server.js';
    process.on('SIGINT', () => console.log('interrupted'));
    console.log((await startServer({ directory: process.argv[1], port: 0, uiPort: false })).address);`;
  const parent = spawn(process.execPath, ['--input-type=module', '--eval', script, await newDirectory()], {
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void parent.kill('SIGKILL'));
  const lines = createInterface(parent.stdout)[Symbol.asyncIterator]();
  const { value: address } = await lines.next();

  // A terminal signals the whole foreground group.
  process.kill(-parent.pid, 'SIGINT');
  expect((await lines.next()).value).toBe('interrupted');
  const connection = await Connection.connect({ address });
  await new Client({ connection }).workflow.start('waits', { workflowId: 'after', taskQueue: 'nobody' });
  await connection.close();

  parent.kill('SIGKILL');
  await vi.waitFor(() => freePort(Number(address.split(':')[1]), 'the test'), { timeout: 20_000 });
});
