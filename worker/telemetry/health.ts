import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { freePort } from '../ports.js';

export interface HealthServer {
  port: number;
  close(): void;
}

/** `/healthz` answers while the process lives. `/readyz` answers 503, and why, whenever `ready` throws. */
export async function serveHealth(host: string, port: number, ready: () => Promise<void>): Promise<HealthServer> {
  const server = createServer(async (request, response) => {
    const reply = (status: number, text: string): void => {
      response.writeHead(status, { 'content-type': 'text/plain' }).end(`${text}\n`);
    };
    const path = request.url?.split('?')[0];
    if (path === '/healthz') return reply(200, 'alive');
    if (path !== '/readyz') return reply(404, 'Try /healthz or /readyz.');
    await ready().then(
      () => reply(200, 'ready'),
      (error: Error) => reply(503, error.message),
    );
  });
  await once(server.listen(await freePort(port, 'health checks', host), host), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => server.close().closeAllConnections(),
  };
}
