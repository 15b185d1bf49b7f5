import { z } from 'zod';
import { faultSchema } from '../../platform/errors/problem.js';
import { warningsSchema } from '../../platform/http/warnings.js';

export const ignoredSections = z.array(z.string()).describe('Top-level keys that are not carried over.');

export const configFileSchema = z.object({
  path: z.string(),
  isEditable: z.boolean(),
  error: faultSchema.nullable().describe('Why the file is not applied. Its last good state keeps running.'),
  problems: z.array(z.object({ entry: z.string(), error: faultSchema })),
  warnings: warningsSchema,
  ignoredSections,
});

export type ConfigFileDto = z.infer<typeof configFileSchema>;
