import { z } from 'zod';
import { descriptionSchema, listingSchema, nameSchema } from '../../engine/state/records.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf, listQuerySchema, timestamp } from '../../platform/http/dto.js';
import { expectedField } from '../../platform/http/expected.js';
import { fingerprintSchema } from '../../platform/network/fingerprint.js';
import { limits } from '../../platform/settings/limits.js';

export const statusSchema = z.enum(['connected', 'disconnected', 'disabled']).meta({ id: 'NodeStatus' });

const dialectSchema = z.enum(['cloud', 'relay', 'standard']);
const voiceLimits = z.object({
  maxReplyBytes: z
    .int()
    .min(1024)
    .max(limits.replyBytes)
    .describe('The largest frame that its endpoint takes.'),
  deadlineMs: z
    .int()
    .min(100)
    .max(3_600_000)
    .describe('After this, a call that is still running gets a ticket.'),
});

export const nodeSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    description: z.string(),
    address: z.string().nullable().describe('With its secrets masked.'),
    trustedCertificate: fingerprintSchema.nullable(),
    dialect: dialectSchema,
    isDialectDetected: z.boolean(),
    listing: listingSchema,
    ...voiceLimits.shape,
    isEnabled: z.boolean(),
    isConnected: z.boolean(),
    status: statusSchema,
    lastConnectedAt: timestamp.nullable(),
    lastDisconnectedAt: timestamp.nullable(),
    lastListedAt: timestamp.nullable().describe('When the endpoint last fetched the tool list.'),
    lastError: faultSchema.nullable(),
    failedAttempts: z.int(),
    cannotConnect: z.boolean().describe('The quick attempts are spent, and the slow ones go on.'),
    nextAttemptAt: timestamp.nullable(),
    toolCount: z.int().describe('Listed or behind the search, and not counting the built-in ones.'),
    servicesDown: z.array(z.string()).describe('The names of the bound services that are down.'),
  })
  .meta({ id: 'Node' });

export const nodeListSchema = listOf(nodeSchema).extend({
  counts: z.record(statusSchema, z.int()).describe('The nodes that match `q`, by status.'),
});
export const nodeQuerySchema = listQuerySchema.extend({ status: statusSchema.optional() });

export const nodeFilterSchema = nodeQuerySchema.pick({ q: true, status: true });
export const nodeNamesSchema = listOf(
  z.object({ id: z.string(), name: z.string() }).meta({ id: 'NodeName' }),
);

const nodeFields = z.object({
  name: nameSchema,
  description: descriptionSchema.optional(),
  address: z.string().max(8192).nullish(),
  trustedCertificate: fingerprintSchema.nullish(),
  dialect: dialectSchema.nullish().describe('Null detects it from the address.'),
  listing: listingSchema.optional(),
  ...voiceLimits.partial().shape,
});
export const newNodeSchema = nodeFields.meta({ id: 'NewNode' });
export const nodeEditSchema = nodeFields.partial().extend(expectedField);

export type NodeDto = z.infer<typeof nodeSchema>;
export type NodeListDto = z.infer<typeof nodeListSchema>;
export type NodeQuery = z.infer<typeof nodeQuerySchema>;
export type NodeNamesDto = z.infer<typeof nodeNamesSchema>;
export type NewNodeDto = z.infer<typeof newNodeSchema>;
export type NodeEditDto = z.infer<typeof nodeEditSchema>;
