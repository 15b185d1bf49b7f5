import { Injectable, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import { z } from 'zod';
import { Sealer } from '../database/sealer.js';
import { LANGUAGES, type Translate, translator } from '../reporting/language.js';
import { ChangeBus } from './change-bus.js';
import { PropertyStore } from './property-store.js';

export const preferencesSchema = z.object({
  language: z
    .enum(LANGUAGES)
    .describe('Of the sentences that the gateway writes for the model and the speaker.'),
  tokenBudget: z
    .int()
    .min(100)
    .max(1_000_000)
    .describe("Past this estimate, a node's list of tools gets a warning."),
});

export type Preferences = z.infer<typeof preferencesSchema>;

const DEFAULTS: Preferences = { language: 'en', tokenBudget: 8000 };

/** What the admin has chosen on the Settings page, held in memory and sealed in the database. */
@Injectable()
export class PreferenceStore implements OnModuleInit {
  current = DEFAULTS;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly properties: PropertyStore,
    private readonly sealer: Sealer,
    private readonly bus: ChangeBus,
  ) {}

  get t(): Translate {
    return translator(this.current.language);
  }

  async onModuleInit(): Promise<void> {
    const sealed = await this.properties.get('preferences');
    if (sealed)
      this.current = { ...DEFAULTS, ...(JSON.parse(this.sealer.open(sealed)) as Partial<Preferences>) };
  }

  update(changes: Partial<Preferences>): Promise<Preferences> {
    return this.inTurn(async () => {
      const next = { ...this.current, ...changes };
      await this.properties.set('preferences', this.sealer.seal(JSON.stringify(next)));
      this.current = next;
      this.bus.emit('preferences');
      return next;
    });
  }
}
