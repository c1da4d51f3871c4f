import { once } from 'node:events';
import { createServer } from 'node:http2';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../client/connect.js';

const GRPC = { busy: 8, unimplemented: 12 };

test('a client that is closed while a call waits to be retried fails that call, and not the process', async () => {
  // Stands in for a Temporal that is too busy.
  const server = createServer().on('stream', (stream, { ':path': path }) => {
    const status = path.endsWith('GetSystemInfo') ? GRPC.unimplemented : GRPC.busy;
    stream.respond({ 'content-type': 'application/grpc', 'grpc-status': status }, { endStream: true });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const client = await connect({ address: `127.0.0.1:${server.address().port}` });
  const counting = client.temporal.workflow.count();
  await once(server, 'stream');
  await client.close();
  await expect(counting).rejects.toMatchObject({ cause: { details: 'The connection has been closed.' } });
});
