import { z } from 'zod';
import { limits } from '../../settings/limits.js';
import { newServiceSchema, serviceSchema } from '../services/services.dto.js';

const choicesSchema = z.object({
  isActive: z.boolean(),
  tools: z
    .array(z.string())
    .max(limits.catalogEntries)
    .nullable()
    .describe("The service's own names of the tools to offer, or null for all."),
});

export const bindingSchema = z
  .object({ id: z.string(), serviceId: z.string(), ...choicesSchema.shape, service: serviceSchema })
  .meta({ id: 'Binding' });

export const bindingEditSchema = choicesSchema.partial();

export const newBindingSchema = bindingEditSchema
  .extend({ serviceId: z.string().optional(), service: newServiceSchema.optional() })
  .refine(({ serviceId, service }) => !serviceId !== !service, {
    path: ['serviceId'],
    error: 'Give either serviceId, or service to create one.',
  });

export type BindingDto = z.infer<typeof bindingSchema>;
export type BindingEditDto = z.infer<typeof bindingEditSchema>;
export type NewBindingDto = z.infer<typeof newBindingSchema>;
