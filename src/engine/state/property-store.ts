import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';
import { EventBus } from './event-bus.js';

type PropertyKey =
  'config-file' | 'script' | 'preferences' | 'variables' | 'alerted' | `undelivered-alert${string}`;

/** Values of which a gateway has only one. */
@Injectable()
export class PropertyStore {
  constructor(
    private readonly database: Database,
    private readonly bus: EventBus,
  ) {}

  async get(key: PropertyKey): Promise<string | undefined> {
    return (await this.database.property.findUnique({ where: { key } }))?.value;
  }

  async set(key: PropertyKey, value: string): Promise<void> {
    await this.database.property.upsert({ where: { key }, create: { key, value }, update: { value } });
    this.bus.emit('stored');
  }
}
