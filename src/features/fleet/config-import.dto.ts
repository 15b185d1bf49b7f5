import { z } from 'zod';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf } from '../../platform/http/dto.js';
import { ignoredSections } from '../config-files/config-file.dto.js';
import { placeSchema } from '../services/services.dto.js';
import { nodeImportSchema } from './bulk.dto.js';
import { importQuerySchema } from './import-body.js';

export const serviceImportQuerySchema = importQuerySchema.extend({
  overwrite: z
    .stringbool()
    .default(false)
    .describe('Replace services of the same name, which are otherwise left as `conflict`.'),
  source: placeSchema,
});

export const serviceImportSchema = listOf(
  z.object({
    name: z.string(),
    target: z.string().optional().describe('Its URL or command, with secrets masked.'),
    outcome: z.enum(['create', 'overwrite', 'unchanged', 'conflict', 'error']),
    id: z.string().optional(),
    error: faultSchema.optional(),
  }),
)
  .extend({
    nodes: nodeImportSchema.shape.items.describe(
      'Its endpoint addresses. New ones become disabled nodes, bound to its services.',
    ),
    ignoredSections,
  })
  .meta({ id: 'ServiceImport' });

export type ServiceImportQuery = z.infer<typeof serviceImportQuerySchema>;
export type ServiceImportDto = z.infer<typeof serviceImportSchema>;
