import { z } from 'zod';
import { webhookSchema } from '../../engine/state/preference-store.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { timestamp } from '../../platform/http/dto.js';
import { expectedField } from '../../platform/http/expected.js';

export const alertStateSchema = z.object({
  webhook: webhookSchema.nullable(),
  undelivered: z
    .object({ since: timestamp, error: faultSchema })
    .optional()
    .describe('Set from an alert that the webhook did not take, until it takes one or is saved again.'),
});
export const webhookEditSchema = webhookSchema.extend(expectedField);

export type AlertStateDto = z.infer<typeof alertStateSchema>;
export type WebhookEditDto = z.infer<typeof webhookEditSchema>;
