import { Injectable } from '@nestjs/common';
import { pickBy } from 'es-toolkit/object';
import { OwnAddress } from '../../engine/state/own-address.js';
import { PreferenceStore } from '../../engine/state/preference-store.js';
import { assertUnchanged } from '../../platform/http/expected.js';
import { assertAdmin, type Principal } from '../../platform/http/principal.js';
import { Settings } from '../../platform/settings/settings.js';
import { CallLog } from '../activity/call-log.js';
import { Autostart } from './autostart.js';
import {
  type NetworkDto,
  type SettingsDto,
  type SettingsEditDto,
  settingsSchema,
} from './preferences.dto.js';

@Injectable()
export class PreferencesService {
  constructor(
    private readonly store: PreferenceStore,
    private readonly callLog: CallLog,
    private readonly address: OwnAddress,
    private readonly settings: Settings,
    private readonly autostart: Autostart,
  ) {}

  /** Parsing leaves out the chat provider, which holds a secret and has routes of its own. */
  get({ userId }: Principal): SettingsDto {
    const settings = settingsSchema.parse({ ...this.store.current, ...this.store.of(userId) });
    return { ...settings, publicUrl: this.address.publicUrl };
  }

  network(): NetworkDto {
    const { isOpen, homeUrls, linkBase } = this.address;
    const { isHostFixed, publicUrl } = this.settings;
    return { isOpen, isHostFixed, isPublicUrlFixed: publicUrl !== undefined, homeUrls, linkBase };
  }

  /** The language and the time zone are each user's own. */
  async update(
    principal: Principal,
    { expected, language, timeZone, ...changes }: SettingsEditDto,
  ): Promise<SettingsDto> {
    for (const field of Object.keys(changes)) assertAdmin(principal, field);
    assertUnchanged(this.get(principal), expected);
    // Windows is asked first, so that a refusal leaves the switch as it was.
    if (changes.startsWithWindows !== undefined) await this.autostart.set(changes.startsWithWindows);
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
