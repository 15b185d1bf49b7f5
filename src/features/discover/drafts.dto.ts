import { z } from 'zod';
import { nameSchema } from '../../engine/state/records.js';
import { httpTargetFields } from '../../engine/upstream/http/http-target.js';
import { needSchema, valuesSchema } from '../../engine/upstream/needs/needs.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf } from '../../platform/http/dto.js';
import { warningsSchema } from '../../platform/http/warnings.js';
import { lossesSchema, sameAsSchema } from '../services/services.dto.js';

export const draftTextSchema = z.strictObject({
  text: z.string().describe("A URL, a command line, a config, a README's text, or the `text` of a template."),
});

const draftSchema = z
  .object({
    name: z.string(),
    description: z.string(),
    target: z.string().describe('Its URL or command, with secrets masked.'),
    runsProgram: z.boolean(),
    needs: z.array(needSchema),
    sameAs: sameAsSchema,
    namesake: z
      .object({ id: z.string(), nodeCount: z.int(), loses: lossesSchema, freeName: z.string() })
      .optional()
      .describe('The service that has its name.'),
  })
  .meta({ id: 'Draft' });

export const draftListSchema = listOf(draftSchema).extend({
  problems: z.array(z.object({ entry: z.string(), error: faultSchema })),
  addressCount: z.int().describe('Of endpoint addresses, which only an import takes.'),
  warnings: warningsSchema,
});

/** A draft may hold keys, so it is never stored or sent back. Each step is given its text again. */
export const filledDraftSchema = draftTextSchema.extend({
  index: z.int().min(0).default(0).describe('Which of its drafts.'),
  values: valuesSchema.default({}),
  auth: httpTargetFields.auth.describe('For a URL that turns out to ask for a key or a sign-in.'),
  trustedCertificate: httpTargetFields.trustedCertificate,
});

export const newFromDraftSchema = filledDraftSchema.extend({
  name: nameSchema.optional(),
  replaces: z
    .strictObject({ id: z.string(), loses: lossesSchema })
    .optional()
    .describe('The namesake to replace, as the draft described it.'),
});

export type DraftTextDto = z.infer<typeof draftTextSchema>;
export type DraftListDto = z.infer<typeof draftListSchema>;
export type FilledDraftDto = z.infer<typeof filledDraftSchema>;
export type NewFromDraftDto = z.infer<typeof newFromDraftSchema>;
