import { z } from 'zod';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf } from '../../platform/http/dto.js';
import { nodeQuerySchema } from '../nodes/nodes.dto.js';

const selection = z.object({
  ids: z.array(z.string()).optional().describe('The nodes to act on.'),
  filter: nodeQuerySchema
    .pick({ q: true, status: true })
    .optional()
    .describe('Or all nodes that match. `{}` is every node.'),
});

export const bulkSchema = z
  .discriminatedUnion('action', [
    selection.extend({ action: z.enum(['enable', 'disable', 'delete']) }),
    selection.extend({ action: z.enum(['bind', 'unbind']), serviceId: z.string() }),
    selection.extend({ action: z.literal('copy-bindings'), fromNodeId: z.string() }),
  ])
  .refine(({ ids, filter }) => !ids !== !filter, { path: ['ids'], error: 'Give either ids or filter.' });

export const bulkResultSchema = listOf(
  z.object({ id: z.string(), ok: z.boolean(), error: faultSchema.optional() }),
).meta({ id: 'BulkResult' });

export const nodeImportSchema = listOf(
  z.object({
    line: z.int(),
    name: z.string(),
    address: z.string().describe('With its secrets masked.'),
    outcome: z.enum(['create', 'update', 'unchanged', 'error']),
    id: z.string().optional(),
    error: faultSchema.optional(),
  }),
).meta({ id: 'NodeImport' });

export type NodeImportDto = z.infer<typeof nodeImportSchema>;
export type BulkDto = z.infer<typeof bulkSchema>;
export type BulkResultDto = z.infer<typeof bulkResultSchema>;
