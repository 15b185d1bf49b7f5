import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { compact, groupBy, zip } from 'es-toolkit/array';
import { shortNameOf } from '../../engine/calls/call.js';
import { InFlight, type RunningCall } from '../../engine/calls/in-flight.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Roster } from '../../platform/cluster/roster.js';
import { matchesQuery } from '../../platform/http/dto.js';
import { canSee, type Principal } from '../../platform/http/principal.js';
import type { CallQuery, RunningCallDto } from './activity.dto.js';

/** The calls that have begun and are not yet in the log, on all replicas. */
@Injectable()
export class RunningCalls {
  private readonly described = new WeakMap<RunningCall, RunningCallDto>();
  private readonly roster: Roster<RunningCallDto>;

  constructor(inFlight: InFlight, peers: Peers, bus: EventBus) {
    // The owners take turns in the list, since only its start is shared with the other replicas.
    const own = (): RunningCallDto[] => {
      const byOwner = groupBy([...inFlight.calls], ({ call }) => call.node.owner.id);
      return compact(zip(...Object.values(byOwner)).flat()).map((running) => this.describe(running));
    };
    this.roster = new Roster('running-calls', peers, own, () => bus.emit('outdated', 'running'));
    inFlight.on('busy', () => this.roster.shareSoon());
  }

  /** Newest first. They have no outcome yet, so a filter by one finds none. */
  list(principal: Principal, { q, from, to, limit, outcome, ...query }: CallQuery): RunningCallDto[] {
    const matches = (call: RunningCallDto): boolean =>
      canSee(principal, call.ownerId) &&
      (['nodeId', 'serviceId', 'tool'] as const).every(
        (field) => (query[field] ?? call[field]) === call[field],
      ) &&
      !(Date.parse(call.at) < Date.parse(from ?? '') || Date.parse(call.at) > Date.parse(to ?? '')) &&
      [call.tool, call.nodeName, call.serviceName].some((text) => text !== null && matchesQuery(text, q));
    const found = outcome ? [] : this.roster.list().filter(matches);
    return found.toSorted((a, b) => b.at.localeCompare(a.at)).slice(0, limit);
  }

  private describe(running: RunningCall): RunningCallDto {
    const { call, tool, startedAt } = running;
    const described = this.described.get(running) ?? {
      id: randomUUID(),
      at: new Date(Date.now() - (performance.now() - startedAt)).toISOString(),
      nodeId: call.node.id,
      nodeName: call.node.name,
      ownerId: call.node.owner.id,
      front: call.caller.front,
      serviceId: tool.service.id,
      serviceName: tool.service.name,
      tool: shortNameOf(call),
    };
    this.described.set(running, described);
    return described;
  }
}
