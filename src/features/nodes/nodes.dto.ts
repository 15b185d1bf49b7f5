import { z } from 'zod';
import { LANGUAGES } from '../../contracts/language.js';
import { TROUBLE_CODES } from '../../contracts/troubles.js';
import { descriptionSchema, listingSchema, nameSchema } from '../../engine/state/records.js';
import { reason } from '../../platform/errors/input-reason.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf, listQuerySchema, ownerFields, timestamp } from '../../platform/http/dto.js';
import { expectedField } from '../../platform/http/expected.js';
import { fingerprintSchema } from '../../platform/network/fingerprint.js';
import { limits } from '../../platform/settings/limits.js';
import { storable } from '../../platform/text.js';

const statusSchema = z.enum(['connected', 'disconnected', 'disabled']).meta({ id: 'NodeStatus' });

const dialectSchema = z.enum(['cloud', 'relay', 'standard']);
const languageSchema = z
  .enum(LANGUAGES)
  .nullable()
  .describe("Of what the gateway tells its model, and of its reminders. Null is its owner's.");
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

/** For a node's variables, and for its credentials. */
export const namedValues = (length: number): z.ZodRecord<z.ZodString, z.ZodString> =>
  z
    .record(z.string().regex(/^[\p{L}\d_-]{1,64}$/u), z.string().trim().max(length).overwrite(storable), {
      error: ({ code }) =>
        code === 'invalid_key'
          ? reason('A name has up to 64 letters, digits, dashes and underscores.')
          : undefined,
    })
    .refine(
      (values) => Object.keys(values).length <= limits.nodeValues,
      reason('A node has at most {nodeValues} of these.', { nodeValues: limits.nodeValues }),
    );

export const variablesSchema = namedValues(limits.variableCharacters).describe(
  'They fill `{{var.NAME}}`. An edit replaces all of them.',
);
const offServiceIds = z
  .array(z.string().max(100).overwrite(storable))
  .max(limits.catalogEntries)
  .describe('The services of its profile that it has switched off.');
const channelIds = z
  .array(z.string().max(100).overwrite(storable))
  .max(limits.nodeChannels)
  .describe('The channels of its owner through which its reminders and messages go.');

export const nodeSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    description: z.string(),
    ...ownerFields,
    address: z.string().nullable().describe('With its secrets masked.'),
    trustedCertificate: fingerprintSchema.nullable(),
    dialect: dialectSchema,
    isDialectDetected: z.boolean(),
    listing: listingSchema,
    language: languageSchema,
    ...voiceLimits.shape,
    profileId: z.string().nullable(),
    offServiceIds,
    variables: z.record(z.string(), z.string()),
    channelIds,
    isEnabled: z.boolean(),
    isConnected: z.boolean(),
    status: statusSchema,
    isOwnerSuspended: z.boolean().describe('It then neither connects nor calls.'),
    lastConnectedAt: timestamp.nullable(),
    lastDisconnectedAt: timestamp.nullable(),
    lastListedAt: timestamp.nullable().describe('When the endpoint last fetched the tool list.'),
    lastError: faultSchema.nullable(),
    failedAttempts: z.int(),
    cannotConnect: z.boolean().describe('The quick attempts are spent, and the slow ones go on.'),
    nextAttemptAt: timestamp.nullable(),
    toolCount: z.int().describe('Listed or behind the search, and not counting the built-in ones.'),
    servicesDown: z.array(z.string()).describe('The names of the bound services that are down for it.'),
    troubles: z
      .array(z.enum(TROUBLE_CODES))
      .describe('The codes of the findings in its diagnosis that need attention.'),
  })
  .meta({ id: 'Node' });

export const nodeListSchema = listOf(nodeSchema).extend({
  counts: z.record(statusSchema, z.int()).describe('The nodes that match the other filters, by status.'),
});
export const nodeQuerySchema = listQuerySchema.extend({
  status: z
    .enum([...statusSchema.options, 'attention'])
    .optional()
    .describe('`attention` is for the nodes that are disconnected or have `troubles`.'),
  ownerId: z.string().optional(),
  profileId: z.string().optional().describe('`none` for the nodes that follow no profile.'),
});

export const nodeFilterSchema = nodeQuerySchema.pick({
  q: true,
  status: true,
  profileId: true,
  ownerId: true,
});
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
  language: languageSchema.optional(),
  ...voiceLimits.partial().shape,
  profileId: z
    .string()
    .nullish()
    .describe("A new node that leaves it out gets its owner's default profile. Null is none."),
  offServiceIds: offServiceIds.optional(),
  variables: variablesSchema.optional(),
  channelIds: channelIds.optional(),
  ownerId: z
    .string()
    .optional()
    .describe(
      'An admin hands it to this user. That revokes its keys, and leaves its calls, conversations, credentials, channels and reminders behind.',
    ),
});
export const newNodeSchema = nodeFields.meta({ id: 'NewNode' });
export const nodeEditSchema = nodeFields.partial().extend(expectedField);

export type NodeDto = z.infer<typeof nodeSchema>;
export type NodeListDto = z.infer<typeof nodeListSchema>;
export type NodeQuery = z.infer<typeof nodeQuerySchema>;
export type NodeNamesDto = z.infer<typeof nodeNamesSchema>;
export type NewNodeDto = z.infer<typeof newNodeSchema>;
export type NodeEditDto = z.infer<typeof nodeEditSchema>;
