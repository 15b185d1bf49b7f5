// Preloaded into servers from npm, which would otherwise listen on every interface.
import { Server } from 'node:net';

const listen = Reflect.get(Server.prototype, 'listen');
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, Number(port), '127.0.0.1', rest.at(-1));
};
