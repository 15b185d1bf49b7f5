import { z } from 'zod';
import { webhookSchema } from '../../engine/state/preference-store.js';

export const alertStateSchema = z.object({ webhook: webhookSchema.nullable() });
export type AlertStateDto = z.infer<typeof alertStateSchema>;
