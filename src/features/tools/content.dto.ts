import { z } from 'zod';
import { limits } from '../../platform/settings/limits.js';
import { catalogSchema } from '../services/services.dto.js';

export const librarySchema = catalogSchema
  .pick({ prompts: true, resources: true, resourceTemplates: true })
  .meta({ id: 'Library' });
export const promptRequestSchema = z.object({
  name: z.string(),
  arguments: z.record(z.string(), z.string().max(limits.inputBytes)).optional(),
});
export const promptSchema = z.looseObject({
  messages: z.array(z.looseObject({ role: z.string(), content: z.looseObject({ type: z.string() }) })),
});
export const resourceSchema = z.looseObject({ contents: z.array(z.looseObject({ uri: z.string() })) });

export type LibraryDto = z.infer<typeof librarySchema>;
