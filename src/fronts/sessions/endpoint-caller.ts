import type { Progress } from '@modelcontextprotocol/client';
import { isBridgeAddress } from '../../contracts/bridge.js';
import { recordIn } from '../../contracts/json.js';
import { isNumber } from '../../contracts/long-number.js';
import { asEndpoint, type Caller } from '../../engine/calls/caller.js';
import { dialectOf, type NodeRecord } from '../../engine/state/records.js';
import { CALLER_META } from '../../engine/toolset/passed-built-ins.js';
import { storable } from '../../platform/text.js';
import type { Exchange } from './dispatcher.js';

/** The caller behind a request on a node's socket. */
export function endpointCaller(node: NodeRecord, exchange: Exchange, isGone: () => boolean): Caller {
  const { id, params } = exchange.request;
  const { agentId, serialNumber, progressToken, [CALLER_META]: behindBridge } = recordIn(params._meta);
  const caller: Caller = {
    front: 'endpoint',
    // A relay starts each request id with a uuid of the device's connection. Another Switchboard names its node.
    id:
      dialectOf(node) === 'relay'
        ? /^(.+?)_[ns]_/.exec(String(id))?.[1]
        : (isBridgeAddress(node.address) && idIn(behindBridge)) || undefined,
    speaker: { agentId: idIn(agentId), serialNumber: idIn(params.serialNumber) ?? idIn(serialNumber) },
    isGone,
    ...asEndpoint(node, Buffer.byteLength(JSON.stringify(id))),
  };
  // A voice endpoint neither cancels a call nor reads its progress.
  if (caller.view === 'voice') return caller;
  const onProgress = (progress: Progress): void =>
    exchange.notify('notifications/progress', { ...progress, progressToken });
  return {
    ...caller,
    signal: exchange.cancellation(),
    onProgress: progressToken === undefined ? undefined : onProgress,
  };
}

const idIn = (value: unknown): string | null =>
  ((typeof value === 'string' || isNumber(value)) && storable(String(value).slice(0, 200))) || null;
