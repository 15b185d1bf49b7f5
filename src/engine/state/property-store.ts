import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '../../platform/database/database.js';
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

  /** For what the gateway notes by itself. */
  async set(key: PropertyKey, value: string): Promise<void> {
    await save(this.database, key, value);
    this.bus.emit('stored');
  }

  /** For what a person sets. */
  async change(key: PropertyKey, value: string): Promise<void> {
    await this.database.change(async (transaction, record) => {
      await record();
      await save(transaction, key, value);
    });
    this.bus.emit('stored');
  }
}

const save = (transaction: Transaction, key: PropertyKey, value: string): Promise<unknown> =>
  transaction.property.upsert({ where: { key }, create: { key, value }, update: { value } });
