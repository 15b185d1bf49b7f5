import type { z } from 'zod';
import { preferencesSchema } from '../../engine/state/preference-store.js';

export const settingsSchema = preferencesSchema.meta({ id: 'Settings' });
export type SettingsDto = z.infer<typeof settingsSchema>;
