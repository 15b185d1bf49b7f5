import { z } from 'zod';
import { LANGUAGES } from '../../contracts/language.js';
import { VERDICTS } from '../../contracts/rules.js';
import { selectSchema } from '../../engine/state/choice-schema.js';
import { keyedRuleSchema } from '../../engine/state/rule-schema.js';
import { LEFT_OUT_REASONS } from '../../engine/toolset/left-out.js';
import { payload } from '../../platform/http/sizes.js';
import { limits } from '../../platform/settings/limits.js';
import { toolSchema } from '../services/services.dto.js';

const anyObject = z.record(z.string(), payload);

export const plannedStepFields = {
  number: z.int(),
  tool: z.string(),
  afterSeconds: z.int().describe('The waits before it.'),
  isKnown: z
    .boolean()
    .describe('False if an argument comes from an earlier result. The step is checked in its turn.'),
};

const functionSchema = z.object({
  type: z.literal('function'),
  function: z.object({ name: z.string(), description: z.string().optional(), parameters: anyObject }),
});

export const formatQuerySchema = z.object({
  format: z
    .enum(['mcp', 'openai'])
    .optional()
    .describe('`openai` gives, and takes the names of, function definitions.'),
});

export const toolQuerySchema = formatQuerySchema.extend({
  q: z
    .string()
    .trim()
    .max(limits.queryCharacters)
    .optional()
    .describe(
      'Gives the best 20 of the callable tools that match, listed or not, as `find_tools` ranks them.',
    ),
});

export const toolListSchema = z
  .object({
    tools: z.union([z.array(toolSchema), z.array(functionSchema)]),
    origins: z
      .array(
        z.object({
          name: z.string(),
          serviceId: z.string(),
          serviceName: z.string(),
          originalName: z.string(),
          appUri: z.string().optional(),
          isReadOnly: z.boolean().optional().describe('Set if its service says that it changes nothing.'),
          isRoutine: z.boolean().optional(),
          tokens: z.int(),
          isListed: z.boolean().describe('One that is neither listed nor left out stands behind the search.'),
          isPinned: z.boolean(),
          summary: z
            .string()
            .optional()
            .describe('The start of the description of a tool that is behind the search.'),
          leftOut: z.enum(LEFT_OUT_REASONS).optional(),
        }),
      )
      .describe(
        'Every tool of the bound services, with why it is left out if it is. A node key sees only those offered. With `q`, only those found.',
      ),
    tokens: z.int().describe('An estimate for the whole list.'),
    reply: z.string().optional().describe('With `q`, what `find_tools` would answer.'),
  })
  .meta({ id: 'Toolset' });

export const callQuerySchema = formatQuerySchema.extend({
  as: z
    .enum(['service', 'endpoint'])
    .default('service')
    .describe('`endpoint` gives the reply as it is fitted to voice.'),
});

export const callSchema = z.object({ name: z.string(), arguments: anyObject.default({}) });

export const callResultSchema = z
  .object({
    content: z.array(z.object({ type: z.string() }).catchall(payload)),
    isError: z.boolean().optional(),
  })
  .catchall(payload)
  .meta({ id: 'CallResult' });

const ruling = z.object({
  verdict: z.enum(VERDICTS),
  arguments: anyObject.optional().describe('What the service would get.'),
  rule: keyedRuleSchema.optional(),
  reason: z.string().optional().describe('Why it would be refused.'),
});

export const rulingSchema = ruling
  .extend({
    steps: z
      .array(ruling.extend(plannedStepFields))
      .optional()
      .describe('For a routine, the steps that call a tool.'),
  })
  .meta({ id: 'Ruling' });

export const selectTrialSchema = z.strictObject({
  result: callResultSchema,
  select: selectSchema.default(''),
  language: z.enum(LANGUAGES).default('en'),
});

export const selectionSchema = z
  .object({
    source: z
      .unknown()
      .optional()
      .describe('The JSON that the expression sees. Absent if the result holds none.'),
    text: z.string().describe('What the model would get, before it is fitted to a reply.'),
    bytesBefore: z.int(),
    bytesAfter: z.int(),
    problem: z.string().optional().describe('Why the model would get the whole result.'),
  })
  .meta({ id: 'Selection' });

export type SelectTrialDto = z.infer<typeof selectTrialSchema>;
export type SelectionDto = z.infer<typeof selectionSchema>;
export type RulingDto = z.infer<typeof rulingSchema>;
export type ToolListDto = z.infer<typeof toolListSchema>;
export type CallDto = z.infer<typeof callSchema>;
export type CallResultDto = z.infer<typeof callResultSchema>;
export type CallQuery = z.infer<typeof callQuerySchema>;
export type FormatQuery = z.infer<typeof formatQuerySchema>;
export type ToolQuery = z.infer<typeof toolQuerySchema>;
