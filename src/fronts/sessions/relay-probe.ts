// When a relay replaces a socket, the old one's handler unregisters the new one, which then stays open and answers
// pings, but gets no request. Only a request from the devices' side shows that.
import { isRecord, parseJson } from '../../contracts/json.js';
import { Problem } from '../../platform/errors/problem.js';
import { Settings } from '../../platform/settings/settings.js';
import { EndpointSocket, type EndpointTarget } from './endpoint-socket.js';
import { HostQueues } from './host-queues.js';

const TOOL_NOT_CONNECTED = -32_001;
const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });
/** The second is for a relay that takes its time to close the old socket. */
const EARLY_DELAYS_MS = [1000, 10_000];

type Verdict = 'registered' | 'deaf' | 'unknown';

/** Where devices connect with the same token, if this is a relay's address. */
export function deviceAddressOf(address: string): string | undefined {
  const other = address.replace(/^([^?]*\/mcp_endpoint\/)mcp(?=\/?(\?|$))/, '$1call');
  return other === address ? undefined : other;
}

/** Connects as a device would, and sends a ping, which the relay passes to the socket that it has registered. */
async function probe(device: EndpointTarget, settings: Settings): Promise<Verdict> {
  let verdict: Verdict = 'unknown';
  const socket: EndpointSocket = new EndpointSocket(device, settings, {
    onOpen: () => socket.send(PING),
    onFrame: (frame) => {
      const reply = parseJson(frame);
      if (!isRecord(reply) || reply.id !== 1) return;
      if (reply.result) verdict = 'registered';
      if (isRecord(reply.error) && reply.error.code === TOOL_NOT_CONNECTED) verdict = 'deaf';
      socket.close();
    },
  });
  const deadline = setTimeout(() => socket.close(), settings.connectTimeoutMs);
  await socket.closed;
  clearTimeout(deadline);
  return verdict;
}

export interface ProbeOptions {
  /** Where devices connect. */
  device: EndpointTarget;
  settings: Settings;
  queues: HostQueues;
  /** Whether to probe soon after the dial, and not only now and then. */
  startsEarly: boolean;
  /** Whether a request is being answered, which closing the socket would cut off. */
  isBusy(): boolean;
}

/** Probes for as long as the socket is open, and closes it if it is deaf. A probe that cannot be made changes nothing. */
export function closeWhenDeaf(socket: EndpointSocket, options: ProbeOptions): void {
  const { device, settings, queues } = options;
  const delays = options.startsEarly ? [...EARLY_DELAYS_MS] : [];
  let timer: NodeJS.Timeout;

  function plan(): void {
    timer = setTimeout(() => void check(), Math.min(delays.shift() ?? Infinity, settings.probeMs));
  }

  async function check(): Promise<void> {
    const { framesReceived } = socket;
    const verdict = await queues.run(device.address, async () => socket.isOpen && probe(device, settings));
    if (!socket.isOpen) return;
    if (verdict !== 'deaf' || socket.framesReceived > framesReceived) return plan();
    if (!options.isBusy()) return socket.close(new Problem('endpoint_deaf'));
    delays.unshift(...EARLY_DELAYS_MS.slice(0, 1));
    plan();
  }

  plan();
  void socket.closed.then(() => clearTimeout(timer));
}
