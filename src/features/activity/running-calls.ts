import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { compact, groupBy, zip } from 'es-toolkit/array';
import { InFlight, type RunningCall } from '../../engine/calls/in-flight.js';
import { interruptedRecordOf } from '../../engine/calls/record.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { cached } from '../../platform/cached.js';
import { Peers } from '../../platform/cluster/peers.js';
import { Roster } from '../../platform/cluster/roster.js';
import { canSee, canSeeBodies, type Principal } from '../../platform/http/principal.js';
import { clip } from '../../platform/text.js';
import { type CallQuery, type RunningCallDto, runningCallSchema } from './activity.dto.js';
import { isMentionedIn } from './text-search.js';

/** A message to the other replicas holds less than 8,000 bytes. */
const SHARED_CHARACTERS = 600;

const shortened = (call: RunningCallDto): RunningCallDto => ({
  ...call,
  arguments: call.arguments && clip(call.arguments, SHARED_CHARACTERS),
  sentArguments: call.sentArguments && clip(call.sentArguments, SHARED_CHARACTERS),
});

/** The calls that have begun and are not yet in the log, on all replicas. */
@Injectable()
export class RunningCalls {
  private readonly roster: Roster<RunningCallDto>;

  constructor(
    inFlight: InFlight,
    peers: Peers,
    bus: EventBus,
    private readonly preferences: PreferenceStore,
  ) {
    // The arguments come from the call's record, so that they are masked as in the log.
    const describe = cached((running: RunningCall) => {
      const { t } = preferences.ofNode(running.call.node);
      const record = interruptedRecordOf(running, preferences.current.storeBodies, t);
      return runningCallSchema.parse({ ...record, id: randomUUID() });
    });
    // The owners take turns in the list, since only its start is shared with the other replicas.
    const own = (): RunningCallDto[] => {
      const byOwner = groupBy([...inFlight.calls], ({ call }) => call.node.owner.id);
      return compact(zip(...Object.values(byOwner)).flat()).map((running) => describe(running));
    };
    this.roster = new Roster('running-calls', peers, own, () => bus.emit('outdated', 'running'), shortened);
    inFlight.on('busy', () => this.roster.shareSoon());
  }

  get requestIds(): string[] {
    return this.roster.list().flatMap(({ requestId }) => requestId ?? []);
  }

  /** Newest first. They have no outcome yet, so a filter by one finds none. */
  list(principal: Principal, { q, from, to, limit, outcome, ...query }: CallQuery): RunningCallDto[] {
    const showsBodies = canSeeBodies(principal) && this.preferences.current.storeBodies;
    const asSeen = (call: RunningCallDto): RunningCallDto =>
      showsBodies ? call : { ...call, arguments: null, sentArguments: null };
    const matches = (call: RunningCallDto): boolean =>
      canSee(principal, call.ownerId) &&
      (['nodeId', 'serviceId', 'tool', 'requestId'] as const).every(
        (field) => (query[field] ?? call[field]) === call[field],
      ) &&
      !(Date.parse(call.at) < Date.parse(from ?? '') || Date.parse(call.at) > Date.parse(to ?? '')) &&
      (!q ||
        isMentionedIn(
          [call.tool, call.nodeName, call.serviceName, call.arguments, call.sentArguments].join('\n'),
          q,
        ));
    const found = outcome ? [] : this.roster.list().map(asSeen).filter(matches);
    return found.toSorted((a, b) => b.at.localeCompare(a.at)).slice(0, limit);
  }
}
