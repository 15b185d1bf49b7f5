import { Injectable } from '@nestjs/common';
import { EventBus } from '../../engine/state/event-bus.js';
import { isInUse, type Owner } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { StatusStore } from '../../engine/state/status-store.js';
import type { Fault } from '../../platform/errors/problem.js';
import type { Subject } from './alert-plan.js';

/** The state of a node or a service that is meant to work. */
export interface Observation extends Pick<Subject, 'kind' | 'id' | 'name' | 'isDown'> {
  owner: Owner;
  connectedAt: Date | null;
  fault: Fault | null;
}

/** Reads the engine's memory, so that a full disk or a lost database does not silence the alerts too. */
@Injectable()
export class Observations {
  private cached?: { alerted: string; observations: Observation[] };

  constructor(
    private readonly registry: Registry,
    private readonly statuses: StatusStore,
    bus: EventBus,
  ) {
    for (const event of ['nodes', 'services', 'statuses', 'preferences'] as const)
      bus.on(event, () => (this.cached = undefined));
  }

  /**
   * Those that are down, were reported as down, or connected after `since`: services first, then oldest first. It
   * looks again only after a change, so that a large fleet costs nothing while it is idle.
   */
  find(alertedIds: Set<string>, since: Date): Observation[] {
    const alerted = [...alertedIds].join();
    if (this.cached?.alerted !== alerted) {
      const observations = [...this.ofServices(), ...this.ofNodes()].filter(
        ({ id, isDown, connectedAt }) => isDown || alertedIds.has(id) || (connectedAt && connectedAt > since),
      );
      this.cached = { alerted, observations };
    }
    return this.cached.observations;
  }

  private *ofServices(): Iterable<Observation> {
    for (const service of this.registry.services.values()) {
      const { id, name, owner, health } = service;
      if (isInUse(service))
        yield {
          kind: 'service',
          id,
          name,
          owner,
          isDown: health.state === 'down',
          connectedAt: null,
          fault: health.cause,
        };
    }
  }

  private *ofNodes(): Iterable<Observation> {
    for (const { id, name, owner, isEnabled } of this.registry.nodes.values()) {
      if (!isEnabled) continue;
      const { isConnected, lastConnectedAt: connectedAt, lastError: fault } = this.statuses.of(id);
      yield { kind: 'node', id, name, owner, isDown: !isConnected, connectedAt, fault };
    }
  }
}
