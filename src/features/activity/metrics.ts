import { Injectable } from '@nestjs/common';
import { once } from 'es-toolkit/function';
import { collectDefaultMetrics, Registry as Collection, Counter, Gauge, Histogram } from 'prom-client';
import { EventBus } from '../../engine/state/event-bus.js';
import { isInUse } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { statusOf, StatusStore } from '../../engine/state/status-store.js';
import { Ownership } from '../../platform/cluster/ownership.js';
import { SHARDS } from '../../platform/cluster/shards.js';
import { CallLog } from './call-log.js';

/** Figures for Prometheus. No label names a node, so their number does not grow with the nodes. */
@Injectable()
export class Metrics {
  private readonly collection = new Collection();
  private readonly registers = [this.collection];
  private readonly nodes = new Gauge({
    name: 'switchboard_nodes',
    help: 'Nodes by status.',
    labelNames: ['status'],
    registers: this.registers,
  });
  private readonly services = new Gauge({
    name: 'switchboard_service_up',
    help: 'Whether a service in use is healthy.',
    labelNames: ['service'],
    registers: this.registers,
  });
  private readonly shards = new Gauge({
    name: 'switchboard_shards',
    help: 'How many of the 256 shards this process holds.',
    registers: this.registers,
  });
  private readonly reconnects = new Counter({
    name: 'switchboard_reconnects_total',
    help: 'Connections made by nodes that had been connected before.',
    registers: this.registers,
  });
  private readonly calls = new Counter({
    name: 'switchboard_calls_total',
    help: 'Tool calls.',
    labelNames: ['service', 'outcome'],
    registers: this.registers,
  });
  private readonly dropped = new Counter({
    name: 'switchboard_dropped_records_total',
    help: 'Call records that the database could not take in time.',
    registers: this.registers,
  });
  private readonly durations = new Histogram({
    name: 'switchboard_call_duration_seconds',
    help: 'How long tool calls took.',
    labelNames: ['service'],
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 60],
    registers: this.registers,
  });
  /** These begin at the first scrape, since measuring the event loop wakes the process a hundred times a second. */
  private readonly collectDefaults = once(() => {
    collectDefaultMetrics({ register: this.collection });
    // promtool refuses gauges that are named like counters.
    for (const kind of ['resources', 'handles', 'requests'])
      this.collection.removeSingleMetric(`nodejs_active_${kind}_total`);
  });

  constructor(
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
    private readonly callLog: CallLog,
    private readonly ownership: Ownership,
    bus: EventBus,
  ) {
    bus.on('reconnect', () => this.reconnects.inc());
    bus.on('call', ({ serviceName, outcome, durationMs }) => {
      const service = serviceName ?? '';
      this.calls.inc({ service, outcome });
      this.durations.observe({ service }, durationMs / 1000);
    });
  }

  get contentType(): string {
    return this.collection.contentType;
  }

  /** From memory, so that a gateway whose database is away can still be watched. */
  text(): Promise<string> {
    this.collectDefaults();
    const counts = { connected: 0, disconnected: 0, disabled: 0 };
    for (const node of this.registry.nodes.values()) counts[statusOf(node, this.statuses.of(node.id))]++;
    for (const [status, count] of Object.entries(counts)) this.nodes.set({ status }, count);
    this.shards.set(SHARDS.filter((shard) => this.ownership.keeps(shard)).length);
    this.services.reset();
    const inUse = [...this.registry.services.values()].filter(isInUse);
    // A file that is edited by hand can take a name that the database has. One that is down must show.
    const down = new Set(inUse.filter(({ health }) => health.state === 'down').map(({ name }) => name));
    for (const { name } of inUse) this.services.set({ service: name }, Number(!down.has(name)));
    this.dropped.reset();
    this.dropped.inc(this.callLog.dropped);
    return this.collection.metrics();
  }
}
