import { Injectable } from '@nestjs/common';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import type { Principal } from '../../platform/http/principal.js';
import { type SettingsDto, type SettingsEditDto, settingsSchema } from './preferences.dto.js';

@Injectable()
export class PreferencesService {
  constructor(private readonly store: PreferenceStore) {}

  /** Parsing leaves out the webhook and the chat provider, which hold secrets and have routes of their own. */
  get(_principal: Principal): SettingsDto {
    return settingsSchema.parse(this.store.current);
  }

  async update(principal: Principal, { expected, ...changes }: SettingsEditDto): Promise<SettingsDto> {
    assertUnchanged(this.get(principal), expected);
    await this.store.update(changes);
    return this.get(principal);
  }
}
