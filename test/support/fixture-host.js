// Preloaded into a gateway. The fixtures name port 9 of loopback, and the add-on names the host `supervisor`.
// A test cannot listen at either, so this leads the gateway to a port where it can.
import dns from 'node:dns';
import { Socket } from 'node:net';

const { lookup } = dns;
dns.lookup = (host, ...rest) => lookup(host === 'supervisor' ? '127.0.0.1' : host, ...rest);

const connect = Reflect.get(Socket.prototype, 'connect');
Socket.prototype.connect = function (...args) {
  const [options] = args.flat();
  if (options.host === '127.0.0.1' && [9, 80].includes(options.port))
    options.port = Number(process.env.FIXTURE_PORT);
  return connect.apply(this, args);
};
