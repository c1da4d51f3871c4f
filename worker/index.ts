export { installRuntime, type RuntimeOptions } from './runtime.js';
export { type EmbeddedServer, type ServerOptions, startServer } from './server/start-server.js';
