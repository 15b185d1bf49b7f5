import { z } from 'zod';
import { faultSchema } from '../../reporting/problem.js';
import { listOf } from '../conventions.js';
import { nodeQuerySchema } from '../nodes/nodes.dto.js';

export const bulkSchema = z
  .object({
    action: z.enum(['enable', 'disable']),
    ids: z.array(z.string()).optional().describe('The nodes to act on.'),
    filter: nodeQuerySchema
      .pick({ q: true, status: true })
      .optional()
      .describe('Or all nodes that match. `{}` is every node.'),
  })
  .refine(({ ids, filter }) => !ids !== !filter, { path: ['ids'], error: 'Give either ids or filter.' });

export const bulkResultSchema = listOf(
  z.object({ id: z.string(), ok: z.boolean(), error: faultSchema.optional() }),
).meta({ id: 'BulkResult' });

export type BulkDto = z.infer<typeof bulkSchema>;
export type BulkResultDto = z.infer<typeof bulkResultSchema>;
