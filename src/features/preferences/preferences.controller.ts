import { Body, Controller, Get, Patch } from '@nestjs/common';
import type { z } from 'zod';
import { preferencesSchema, PreferenceStore } from '../../engine/state/preference-store.js';
import { Route } from '../../platform/http/conventions.js';

const shownSchema = preferencesSchema.meta({ id: 'Settings' });
type SettingsDto = z.infer<typeof shownSchema>;

@Controller('api/settings')
export class PreferencesController {
  constructor(private readonly preferences: PreferenceStore) {}

  @Get()
  @Route('Get the settings', shownSchema)
  get(): SettingsDto {
    return shownSchema.parse(this.preferences.current);
  }

  @Patch()
  @Route('Change some settings', shownSchema)
  async update(
    @Body({ schema: preferencesSchema.partial() }) body: Partial<SettingsDto>,
  ): Promise<SettingsDto> {
    return shownSchema.parse(await this.preferences.update(body));
  }
}
