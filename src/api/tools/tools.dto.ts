import { z } from 'zod';

const anyObject = z.record(z.string(), z.unknown());

export const toolSchema = z
  .looseObject({
    name: z.string(),
    title: z.string().optional(),
    description: z.string().optional(),
    inputSchema: anyObject,
  })
  .meta({ id: 'Tool' });

export const toolListSchema = z.object({
  tools: z.array(toolSchema),
  origins: z
    .array(
      z.object({
        name: z.string(),
        serviceId: z.string(),
        serviceName: z.string(),
        originalName: z.string(),
      }),
    )
    .describe('Where each tool comes from.'),
});

export const callSchema = z.object({ name: z.string(), arguments: anyObject.default({}) });

export const callResultSchema = z
  .looseObject({ content: z.array(z.looseObject({ type: z.string() })), isError: z.boolean().optional() })
  .meta({ id: 'CallResult' });

export type ToolListDto = z.infer<typeof toolListSchema>;
export type CallDto = z.infer<typeof callSchema>;
export type CallResultDto = z.infer<typeof callResultSchema>;
