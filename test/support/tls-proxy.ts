/** A proxy on loopback, as the manual asks for: it ends TLS, passes `Host` on, and takes its servers in turn. */

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request as forward } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

const SELF_SIGNED = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=127.0.0.1 -keyout -';

export async function startTlsProxy() {
  const pem = execFileSync('openssl', SELF_SIGNED.split(' '), { stdio: 'pipe' });
  /** Of the servers on this machine. With none, it answers as nginx does. */
  const ports: number[] = [];
  let turn = 0;
  const server = createServer({ key: pem, cert: pem, keepAliveTimeout: 0 }, (request, response) => {
    const badGateway = () =>
      response.headersSent
        ? response.destroy()
        : response.writeHead(502, { 'content-type': 'text/html' }).end('<h1>502 Bad Gateway</h1>');
    if (ports.length === 0) return badGateway();
    const { method, url: path, headers } = request;
    const target = { host: '127.0.0.1', port: ports[turn++ % ports.length], agent: false };
    const onward = forward({ ...target, method, path, headers }, (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {});
    });
    request.pipe(onward.on('error', badGateway));
    response.on('close', () => onward.destroy());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    ports,
    async stop() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
