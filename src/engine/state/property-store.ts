import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/database.js';

type PropertyKey =
  | 'config-file'
  | 'script'
  | 'script-env-file'
  | 'python-environment'
  | 'preferences'
  | 'variables'
  | 'alerted';

/** Values of which a gateway has only one. */
@Injectable()
export class PropertyStore {
  constructor(private readonly database: Database) {}

  async get(key: PropertyKey): Promise<string | undefined> {
    return (await this.database.property.findUnique({ where: { key } }))?.value;
  }

  /** @param isAudited whether a person sets it, and not the gateway itself */
  set(key: PropertyKey, value: string, { isAudited = false } = {}): Promise<void> {
    return this.database.change(async (transaction, record) => {
      if (isAudited) await record();
      await transaction.property.upsert({ where: { key }, create: { key, value }, update: { value } });
    });
  }
}
