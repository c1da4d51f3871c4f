import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './support.js';

/** An authority, and a certificate that it signed, which serves both ends. */
export async function certificates() {
  const cwd = await scratchFolder();
  const openssl = (flags: string) =>
    execFileSync('openssl', `req -x509 -nodes -newkey rsa:2048 ${flags}`.split(' '), { cwd, stdio: 'pipe' });
  openssl('-subj /CN=authority -keyout ca.key -out ca.pem');
  openssl(
    '-subj /CN=localhost -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key ' +
      '-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE',
  );
  return { ca: join(cwd, 'ca.pem'), cert: join(cwd, 'own.pem'), key: join(cwd, 'own.key') };
}

/**
 * Stands in for a hosted Temporal, in front of a real one. It wants the API key, or without one a client certificate,
 * and it keeps the operator service closed.
 */
export async function guardedServer(target: string, files: Record<string, string>, apiKey?: string) {
  const tls = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, readFileSync(file)]));
  const upstream = connect(`http://${target}`);
  const server = createSecureServer({ ...tls, requestCert: !apiKey }).on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (upstream.destroyed) return stream.close();
    const refuse = (status: number) =>
      stream.respond(
        { 'content-type': 'application/grpc', 'grpc-status': status, 'grpc-message': 'Request unauthorized.' },
        { endStream: true },
      );
    if (apiKey && headers.authorization !== `Bearer ${apiKey}`) return refuse(16);
    if (headers[':path'].includes('OperatorService')) return refuse(7);

    const call = upstream.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
    let trailers = {};
    call.on('trailers', (received) => {
      trailers = received;
    });
    call.on('response', (reply) => {
      if (stream.destroyed) return;
      stream.respond(reply, 'grpc-status' in reply ? { endStream: true } : { waitForTrailers: true });
      if (!('grpc-status' in reply)) call.pipe(stream);
    });
    stream.on('wantTrailers', () => stream.sendTrailers(trailers));
    stream.on('close', () => call.close()).pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    upstream.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}
