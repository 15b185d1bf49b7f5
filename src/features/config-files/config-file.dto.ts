import { z } from 'zod';
import { needSchema } from '../../engine/upstream/needs/needs.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { warningsSchema } from '../../platform/http/warnings.js';

export const ignoredSections = z.array(z.string()).describe('Top-level keys that are not carried over.');

export const configFileSchema = z.object({
  path: z.string(),
  isEditable: z.boolean(),
  error: faultSchema.nullable().describe('Why the file is not applied. Its last good state keeps running.'),
  problems: z.array(z.object({ entry: z.string(), error: faultSchema })),
  needs: z.array(needSchema).describe('The variables that entries and addresses wait for.'),
  givenVariables: z.array(z.string()).describe('The names of those that were given here.'),
  warnings: warningsSchema,
  ignoredSections,
});

export const variablesSchema = z.strictObject({
  values: z
    .record(z.string().max(200), z.string().max(65_536).nullable())
    .describe('By name. Null takes a value away.'),
});

export type VariablesDto = z.infer<typeof variablesSchema>;
export type ConfigFileDto = z.infer<typeof configFileSchema>;
