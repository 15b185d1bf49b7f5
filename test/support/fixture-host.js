// Preloaded into a gateway. The fixtures name port 9 of loopback, on which a test cannot listen, so this leads it to one that it can.
import { Socket } from 'node:net';

const connect = Reflect.get(Socket.prototype, 'connect');
Socket.prototype.connect = function (...args) {
  const [options] = args.flat();
  if (options.host === '127.0.0.1' && options.port === 9) options.port = Number(process.env.FIXTURE_PORT);
  return connect.apply(this, args);
};
