import { z } from 'zod';
import { descriptionSchema, nameSchema } from '../../engine/state/records.js';
import { ruleSchema } from '../../engine/state/rule-schema.js';
import { reason } from '../../platform/errors/input-reason.js';
import { faultSchema } from '../../platform/errors/problem.js';
import { expectedField } from '../../platform/http/expected.js';
import { limits } from '../../platform/settings/limits.js';
import { newServiceSchema, serviceSchema } from '../services/services.dto.js';

export const selectSchema = z
  .string()
  .trim()
  .max(limits.selectCharacters)
  .describe('A JMESPath expression that picks from a JSON result, for voice and chat.');

const overrideSchema = z.object({
  name: nameSchema.optional(),
  description: descriptionSchema.optional(),
  isPinned: z.boolean().optional().describe('It goes first into a list that has no room for all tools.'),
  select: selectSchema.optional(),
});

const choicesSchema = z.object({
  isActive: z.boolean(),
  tools: z
    .array(z.string())
    .max(limits.catalogEntries)
    .nullable()
    .describe("The service's own names of the tools to offer, or null for all."),
  fixedArguments: z
    .record(z.string(), z.unknown())
    .describe('Given to every tool that has the parameter. The model neither sees nor can override them.'),
  overrides: z.record(z.string(), overrideSchema).describe("By the service's own name of the tool."),
  rules: z
    .record(z.string(), ruleSchema)
    .describe("What the node may do, by the service's own name of the tool, or `*` for all."),
  reviewedTools: z
    .array(z.string())
    .max(limits.catalogEntries)
    .nullable()
    .describe(
      'With rules, any other tool is held back. It starts as the catalog. An edit that leaves it out adds the tools that it selects or gives a rule. Null without rules.',
    ),
});

export const bindingSchema = z
  .object({
    id: z.string(),
    serviceId: z.string(),
    ...choicesSchema.shape,
    service: serviceSchema,
    source: z
      .enum(['own', 'profile', 'customised', 'set-aside'])
      .describe(
        "`customised` serves in place of the profile's. `set-aside` is the node's own, while its profile's serves.",
      ),
    isWithheld: z.boolean().describe('Its service is not shared with its owner, so it gives no tools.'),
    lacks: z
      .array(z.string())
      .optional()
      .describe(
        'On a node: the values that it must still be given, as `var.room`, `credential.key` or `sign-in`.',
      ),
    failure: faultSchema.nullish().describe('On a node: why the service is down for it.'),
    nodeCount: z
      .int()
      .optional()
      .describe(
        'In a profile: the nodes that an edit reaches, which is all that follow it and have not customised it.',
      ),
  })
  .meta({ id: 'Binding' });

const someChoices = choicesSchema
  .partial()
  .refine(
    (choices) => !/(?<!\\)(\\\\)*\\u(0000|d[89a-f])/.test(JSON.stringify(choices)),
    reason('Text cannot hold a NUL or half a character.', '文本不能包含 NUL 或不完整的字符。'),
  );

export const bindingEditSchema = someChoices.safeExtend(expectedField);

export const newBindingSchema = someChoices
  .safeExtend({ serviceId: z.string().optional(), service: newServiceSchema.optional() })
  .refine(({ serviceId, service }) => !serviceId !== !service, {
    path: ['serviceId'],
    error: reason(
      'Give either serviceId, or service to create one.',
      '请提供 serviceId，或提供 service 以新建服务。',
    ),
  });

export type BindingDto = z.infer<typeof bindingSchema>;
export type BindingEditDto = z.infer<typeof bindingEditSchema>;
export type NewBindingDto = z.infer<typeof newBindingSchema>;
