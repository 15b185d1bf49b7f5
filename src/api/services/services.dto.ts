import { z } from 'zod';
import { faultSchema } from '../../reporting/problem.js';
import { definitionSchema } from '../../store/definition.js';
import { descriptionSchema, healthSchema, nameSchema } from '../../store/records.js';
import { timestamp } from '../conventions.js';
import { toolSchema } from '../tools/tools.dto.js';

export const serviceSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    description: z.string(),
    source: z.enum(['system', 'file', 'database']),
    ...definitionSchema.shape,
    isEnabled: z.boolean(),
    isMissing: z.boolean().describe('Its file no longer lists it.'),
    health: healthSchema,
    syncedAt: timestamp.nullable(),
    toolCount: z.int(),
    nodeCount: z.int(),
    nodes: z
      .array(z.object({ id: z.string(), name: z.string() }))
      .describe('The first ten nodes that use it.'),
  })
  .meta({ id: 'Service' });

export const serviceDetailSchema = serviceSchema
  .extend({
    tools: z.array(toolSchema),
    problems: z.array(faultSchema).describe('Entries that were left out.'),
  })
  .meta({ id: 'ServiceDetail' });

export const newServiceSchema = z
  .object({
    name: nameSchema,
    description: descriptionSchema.optional(),
    ...definitionSchema.partial().shape,
  })
  .meta({ id: 'NewService' });
export const serviceEditSchema = newServiceSchema.partial();

export type ServiceDto = z.infer<typeof serviceSchema>;
export type ServiceDetailDto = z.infer<typeof serviceDetailSchema>;
export type NewServiceDto = z.infer<typeof newServiceSchema>;
export type ServiceEditDto = z.infer<typeof serviceEditSchema>;
