import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type DeviceKind, isDomain } from '../../../contracts/devices.js';
import { isLiveContext } from '../../../contracts/home-assistant.js';
import { type JsonObject, textOf, valueAt } from '../../../contracts/json.js';
import type { Translate } from '../../../contracts/language.js';
import { sandboxed } from '../../../platform/sandbox/sandbox.js';
import { clip } from '../../../platform/text.js';
import { connectionKey } from '../../state/node-values.js';
import type { NodeRecord, ServiceRecord } from '../../state/records.js';
import { Upstream } from '../../upstream/upstream.js';
import { type Call, type CallOutcome, type ServiceCall, textLimitsOf } from '../call.js';
import type { Device, devicesIn } from './live-context.js';
import { type GuardedTool, isGiven, isIntent, namesDevice, valuesIn, withTargets } from './targets.js';

const KEPT_MS = 60_000;
const TIMEOUT_MS = 3000;

const readDevices = sandboxed<typeof devicesIn>('devicesIn', 'answer');

/**
 * The devices that each Home Assistant exposes. They only help to understand a call and to answer it: the guard holds
 * without them, so a list may be old or missing.
 */
@Injectable()
export class DeviceLists {
  private readonly lists = new LRUCache<string, Promise<Device[]>>({ max: 100, ttl: KEPT_MS });

  constructor(private readonly upstream: Upstream) {}

  /** Fills in a call's room and domains. A device that is named without its domain is looked up. */
  async fillTargets({ node, consent }: Call, tool: GuardedTool, args: JsonObject): Promise<JsonObject> {
    if (tool.kinds.length < 2 || !namesDevice(args) || isGiven(args.domain))
      return withTargets(args, tool, []);
    // A call that a person has agreed to keeps its domains, whatever the list says now.
    const agreed = consent && valuesIn(consent.target.args.domain).filter(isDomain);
    return withTargets(args, tool, agreed ?? (await this.kindsNamed(node, tool.service, args.name)));
  }

  /** The kinds of the devices that have this name or entity id. */
  private async kindsNamed(node: NodeRecord, service: ServiceRecord, name: unknown): Promise<DeviceKind[]> {
    const wanted = textOf(name).trim().toLowerCase();
    const [, domain] = /^([a-z_]+)\.\w+$/.exec(wanted) ?? [];
    if (isDomain(domain)) return [domain];
    const isNamed = ({ names }: Device): boolean => `, ${names.toLowerCase()}, `.includes(`, ${wanted}, `);
    return (await this.of(node, service)).filter(isNamed).map(({ kind }) => kind);
  }

  /** Adds the names of the allowed devices to an error, since Home Assistant finds a device only by its exact name. */
  async withNames(outcome: CallOutcome, { call, tool }: ServiceCall, t: Translate): Promise<CallOutcome> {
    if (outcome.status !== 'error' || !isIntent(tool)) return outcome;
    const names = (await this.of(call.node, tool.service))
      .filter(({ kind }) => tool.kinds.includes(kind) && tool.binding.devices.allowed.includes(kind))
      .map(({ names: own, area }) => (area ? `${own} (${area})` : own));
    if (names.length === 0) return outcome;
    // A Chinese character takes three bytes, and the error needs room too.
    const list = clip(names.join('; '), Math.floor(textLimitsOf(call).textBytes / 4));
    const text = t('The devices that it can control, with their areas: {list}', { list });
    return {
      ...outcome,
      result: { ...outcome.result, content: [...outcome.result.content, { type: 'text', text }] },
    };
  }

  private of(node: NodeRecord, service: ServiceRecord): Promise<Device[]> {
    const key = connectionKey(node, service);
    if (!this.lists.has(key))
      this.lists.set(
        key,
        this.read(node, service).catch(() => (this.lists.delete(key), [])),
      );
    return this.lists.get(key) ?? Promise.resolve([]);
  }

  private async read(node: NodeRecord, { id, catalog }: ServiceRecord): Promise<Device[]> {
    const tool = catalog.tools.find(isLiveContext);
    if (!tool) return [];
    const result = await this.upstream
      .client(id, node)
      .callTool(tool, {}, { catalog, timeoutMs: TIMEOUT_MS });
    return readDevices(node.owner.id, textOf(valueAt(result, ['content', 0, 'text'])));
  }
}
