// Loaded before the official server, which has no setting for its host and would listen on every interface.
import { Server } from 'node:net';

const { listen } = Server.prototype;
Server.prototype.listen = function onLoopback(port, callback) {
  return listen.call(this, Number(port), '127.0.0.1', callback);
};
