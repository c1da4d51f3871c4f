import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type EmbeddedServer, installRuntime, startServer } from 'countersign/worker';

/** A real Temporal server with an empty database, so that each invocation starts afresh. */
export async function withServer<Result>(
  work: (server: EmbeddedServer) => Promise<Result>,
  { webUi = false } = {},
): Promise<Result> {
  const directory = await mkdtemp(join(tmpdir(), 'countersign-example-'));
  process.once('exit', () => rmSync(directory, { recursive: true, force: true, maxRetries: 3 }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));
  installRuntime({ shutdownSignals: [] });
  const server = await startServer({ directory, port: 0, uiPort: webUi && 0 });
  try {
    return await work(server);
  } finally {
    await server.stop();
  }
}
