import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { parseJson } from '../../contracts/json.js';
import { EventBus } from '../../engine/state/event-bus.js';
import { PropertyStore } from '../../engine/state/property-store.js';
import type { Fault } from '../../platform/errors/problem.js';
import type { AlertStateDto } from './alerts.dto.js';

/** Why the last alert did not arrive. It is stored, since only the leader sends alerts and any replica may be asked. */
@Injectable()
export class DeliveryStore {
  constructor(
    private readonly properties: PropertyStore,
    private readonly bus: EventBus,
  ) {}

  async undelivered(): Promise<AlertStateDto['undelivered']> {
    return parseJson((await this.properties.get('undelivered-alert')) ?? '') as AlertStateDto['undelivered'];
  }

  /** With no error, the last failure is forgotten. */
  async record(error?: Fault): Promise<void> {
    const before = await this.undelivered();
    if (isDeepStrictEqual(before?.error, error)) return;
    const since = before?.since ?? new Date().toISOString();
    await this.properties.set('undelivered-alert', error ? JSON.stringify({ since, error }) : '');
    this.bus.emit('outdated', 'settings', true);
  }
}
