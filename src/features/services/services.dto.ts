import { once } from 'es-toolkit/function';
import { z } from 'zod';
import { statedDefaultsSchema } from '../../engine/state/choice-schema.js';
import { descriptionSchema, healthSchema, nameSchema } from '../../engine/state/records.js';
import { definitionSchema, editSchema } from '../../engine/upstream/definition.js';
import { needSchema, valuesSchema } from '../../engine/upstream/needs/needs.js';
import { settingSchema } from '../../engine/upstream/needs/settings.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { ownerFields, timestamp } from '../../platform/http/dto.js';
import { expectedField } from '../../platform/http/expected.js';
import { payload } from '../../platform/http/sizes.js';

const catalogNodeId = z
  .string()
  .nullable()
  .describe('The node whose values its catalog is read with. Null is the first that has them.');

const isShared = z.boolean().describe('Members may bind it. They see its tools, and not how it is reached.');

// The schemas that hold a definition are lazy, because its fields are known only when the drivers have been registered.
const summarySchema = once(() =>
  z.object({
    id: z.string(),
    name: z.string(),
    description: z.string(),
    source: z.enum(['system', 'file', 'database']),
    ...ownerFields,
    isShared,
    ...definitionSchema().shape,
    unsetVariables: z
      .array(z.string())
      .optional()
      .describe('Variables that it waits for. It is not contacted until they have values.'),
    needs: z.array(needSchema).describe('Its placeholders and unset variables, which wait for a value.'),
    placeholders: z
      .array(z.string())
      .describe('Those that each node fills, as `node.id` or `credential.key`.'),
    isPerNode: z.boolean().describe('Its connections belong to nodes, and open at their first call.'),
    sharesProgram: z.boolean().describe('All its nodes use one program, and so share what that remembers.'),
    hasBridgeAddress: z.boolean().optional().describe('For a bridge, whether an address has been made.'),
    interpreter: z.string().optional().describe('What runs its script, if its command leaves that open.'),
    catalogNodeId,
    profiles: z.array(z.string()).describe('The names of the profiles that bind it.'),
    isEnabled: z.boolean(),
    isEditable: z.boolean(),
    isMissing: z.boolean().describe('Its file no longer lists it.'),
    isOverridden: z
      .boolean()
      .describe('An enabled system service has the same name, and serves in its place.'),
    health: healthSchema,
    syncedAt: timestamp.nullable(),
    toolCount: z.int(),
    nodeCount: z.int(),
    nodes: z
      .array(z.object({ id: z.string(), name: z.string() }))
      .describe('The first ten nodes that use it.'),
  }),
);
export const serviceSchema = z.lazy(summarySchema).meta({ id: 'Service' });

export const toolSchema = z
  .looseObject({
    name: z.string(),
    title: z.string().optional(),
    description: z.string().optional(),
    inputSchema: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'Tool' });

const described = z.looseObject({ name: z.string(), description: z.string().optional() });

export const catalogSchema = z.object({
  tools: z.array(toolSchema),
  prompts: z.array(
    described.extend({
      arguments: z.array(described.extend({ required: z.boolean().optional() })).optional(),
    }),
  ),
  resources: z.array(described.extend({ uri: z.string() })),
  resourceTemplates: z.array(described.extend({ uriTemplate: z.string() })),
  problems: z.array(faultSchema).describe('Entries that were left out.'),
  defaults: statedDefaultsSchema.optional(),
  otherTools: z
    .array(z.string())
    .optional()
    .describe("Those that it had before Home Assistant's appeared in it."),
});

export const bridgeAddressSchema = z.object({
  bridgeAddress: z.string().describe('What a bridge dials. It is given once, when it is made.'),
});

export const serviceDetailSchema = z
  .lazy(() =>
    summarySchema().extend({
      ...catalogSchema.shape,
      bridgeAddress: bridgeAddressSchema.shape.bridgeAddress.optional(),
      settings: z.array(settingSchema).describe('Its values, and which of them are secret.'),
    }),
  )
  .meta({ id: 'ServiceDetail' });

export const placeSchema = z.enum(['database', 'file']).default('database').describe('Where to keep it.');

const serviceFields = once(() =>
  z
    .object({ name: nameSchema, description: descriptionSchema, isShared, ...definitionSchema().shape })
    .partial(),
);
const secrets = z
  .record(z.string(), z.string().trim().min(1).max(65_536))
  .optional()
  .describe('New keys, by the name of each setting that has `secret`. What stands around a key stays.');
export const serviceEditSchema = z.lazy(() =>
  serviceFields().extend({ ...expectedField, secrets, catalogNodeId: catalogNodeId.optional() }),
);
export const newServiceSchema = z
  .lazy(() => serviceFields().extend({ name: nameSchema, source: placeSchema }))
  .meta({ id: 'NewService' });
const testFields = {
  // They are not used. With them, one body serves to test a service and then to add it.
  name: z.string().optional(),
  description: z.string().optional(),
  ...expectedField,
  secrets,
  id: z.string().optional().describe('The service whose secrets fill in what is masked or left out.'),
  source: placeSchema.describe(
    'Where a new one would be kept. In the file, it gets the folder and the variables of that.',
  ),
};
export const serviceTestSchema = z.lazy(() => editSchema().extend(testFields));

export const trialFields = { tool: z.string(), arguments: z.record(z.string(), payload).default({}) };
export const serviceTrialSchema = z.lazy(() =>
  z.strictObject({ ...editSchema().shape, ...testFields, ...trialFields }),
);
export const trialResultSchema = z.looseObject({ content: z.array(z.looseObject({ type: z.string() })) });

export const sameAsSchema = z
  .object({ id: z.string(), name: z.string() })
  .optional()
  .describe('A service that has the same URL or command.');
export const lossesSchema = z
  .array(z.string())
  .describe(
    'The settings that the service of this name loses if it is replaced, as `auth` or `headers.X-Key`.',
  );

export const givenValuesSchema = z.strictObject({ values: valuesSchema });
export const outputSchema = z.object({ lines: z.array(z.string()) });

export const signInQuerySchema = z.object({
  nodeId: z.string().optional().describe('For a service at which each node signs in by itself.'),
});
export const signInStartSchema = z.object({ url: z.string().describe('Where to send the browser.') });
export const signInAnswerSchema = z
  .object({
    state: z.string(),
    code: z.string(),
    iss: z.string(),
    error: z.string(),
    error_description: z.string(),
  })
  .partial()
  .required({ state: true });

export type ServiceDto = z.infer<typeof serviceSchema>;
export type CatalogDto = z.infer<typeof catalogSchema>;
export type ServiceDetailDto = z.infer<typeof serviceDetailSchema>;
export type NewServiceDto = z.infer<typeof newServiceSchema>;
export type ServiceEditDto = z.infer<typeof serviceEditSchema>;
export type ServiceTestDto = z.infer<typeof serviceTestSchema>;
export type GivenValuesDto = z.infer<typeof givenValuesSchema>;
export type ServiceTrialDto = z.infer<typeof serviceTrialSchema>;
