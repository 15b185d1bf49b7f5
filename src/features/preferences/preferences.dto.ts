import type { z } from 'zod';
import { preferencesSchema } from '../../engine/state/preference-store.js';
import { expectedField } from '../../platform/http/expected.js';

export const settingsSchema = preferencesSchema.meta({ id: 'Settings' });
export type SettingsDto = z.infer<typeof settingsSchema>;

export const settingsEditSchema = preferencesSchema.partial().extend(expectedField);
export type SettingsEditDto = z.infer<typeof settingsEditSchema>;
