// When a relay replaces a socket, the old one's handler unregisters the new one, which then stays open and answers
// pings, but gets no request. Only a request from the devices' side shows that.
import { INVALID_PARAMS, METHOD_NOT_FOUND } from '@modelcontextprotocol/client';
import { isRecord, parseJson, recordIn } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import { Settings } from '../../platform/settings/settings.js';
import { EndpointSocket, type EndpointTarget } from './endpoint-socket.js';

const TOOL_NOT_CONNECTED = -32_001;
const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
/** The second is for a relay that takes its time to close the old socket. */
const EARLY_DELAYS_MS = [1000, 10_000];

/** `silent` is a ping that was sent and never answered, and `unknown` a probe that could not be made. */
export type Verdict = 'answered' | 'vacant' | 'silent' | 'unknown';

/** Where devices connect with the same token, if this is a relay's address. */
export function deviceAddressOf(address: string): string | undefined {
  const other = address.replace(/^([^?]*\/mcp_endpoint\/)mcp(?=\/?(\?|$))/, '$1call');
  return other === address ? undefined : other;
}

/** Connects as a device would, and sends a ping, which the relay passes to whichever socket it has registered. */
export async function probe(device: EndpointTarget, settings: Settings): Promise<Verdict> {
  let verdict: Verdict = 'unknown';
  const socket: EndpointSocket = new EndpointSocket(device, settings, {
    onOpen: () => socket.send(PING),
    onFrame: (frame) => {
      const reply = parseJson(frame);
      if (!isRecord(reply) || reply.id !== 1) return;
      const { code } = recordIn(reply.error);
      // A bridge may know no ping, or refuse one until a device has initialised it.
      if (reply.result || code === METHOD_NOT_FOUND || code === INVALID_PARAMS) verdict = 'answered';
      if (code === TOOL_NOT_CONNECTED) verdict = 'vacant';
      socket.close();
    },
  });
  const deadline = setTimeout(() => {
    if (socket.isOpen) verdict = 'silent';
    socket.close();
  }, settings.connectTimeoutMs);
  await socket.closed;
  clearTimeout(deadline);
  return verdict;
}

export interface WatchOptions {
  probe(): Promise<Verdict>;
  intervalMs: number;
  /** Whether to probe soon after the dial, and not only now and then. */
  startsEarly: boolean;
  /** Whether a request is being answered, which closing the socket would cut off. */
  isBusy(): boolean;
  /** Called with whether another bridge gets the requests, whenever a probe tells. */
  onTaken(isTaken: boolean): void;
}

/**
 * Probes for as long as the socket is open, and closes it if the relay has no socket registered. While another bridge is
 * registered it stays open, since the relay unregisters that bridge when any socket of the token closes. A probe that
 * cannot be made changes nothing.
 */
export function watchRelay(socket: EndpointSocket, options: WatchOptions): void {
  const delays = options.startsEarly ? [...EARLY_DELAYS_MS] : [];
  let timer: NodeJS.Timeout;
  let silences = 0;

  function plan(): void {
    timer = setTimeout(() => void check(), Math.min(delays.shift() ?? Infinity, options.intervalMs));
  }

  async function check(): Promise<void> {
    const { framesReceived } = socket;
    const verdict = await options.probe();
    if (!socket.isOpen) return;
    // An answer is ours only if the ping has come through this socket.
    const isHeard = socket.framesReceived > framesReceived;
    silences = verdict === 'silent' && !isHeard ? silences + 1 : 0;
    if (isHeard || verdict === 'answered') options.onTaken(!isHeard);
    // One silence may be a slow relay. After two, it is passing the pings to a socket that is dead.
    else if (verdict === 'vacant' || silences > 1) {
      if (!options.isBusy()) return socket.close(new Problem('endpoint_deaf'));
      delays.unshift(...EARLY_DELAYS_MS.slice(0, 1));
    }
    plan();
  }

  plan();
  void socket.closed.then(() => clearTimeout(timer));
}
