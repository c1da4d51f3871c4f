export { type EmbeddedServer, type ServerOptions, startServer } from './server/start-server.js';
