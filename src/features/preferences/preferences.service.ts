import { Injectable } from '@nestjs/common';
import { pickBy } from 'es-toolkit/object';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { assertAdmin, type Principal } from '../../platform/http/principal.js';
import { CallLog } from '../activity/call-log.js';
import { type SettingsDto, type SettingsEditDto, settingsSchema } from './preferences.dto.js';

@Injectable()
export class PreferencesService {
  constructor(
    private readonly store: PreferenceStore,
    private readonly callLog: CallLog,
  ) {}

  /** Parsing leaves out the webhook and the chat provider, which hold secrets and have routes of their own. */
  get({ userId }: Principal): SettingsDto {
    return settingsSchema.parse({ ...this.store.current, ...this.store.of(userId) });
  }

  /** The language and the time zone are each user's own. */
  async update(
    principal: Principal,
    { expected, language, timeZone, ...changes }: SettingsEditDto,
  ): Promise<SettingsDto> {
    for (const field of Object.keys(changes)) assertAdmin(principal, field);
    assertUnchanged(this.get(principal), expected);
    await this.store.updatePersonal(
      principal.userId,
      pickBy({ language, timeZone }, (value) => value !== undefined),
      changes,
    );
    // The log erases the stored bodies with its next write, which the answer waits for.
    if (changes.storeBodies === false) await this.callLog.flush();
    return this.get(principal);
  }
}
