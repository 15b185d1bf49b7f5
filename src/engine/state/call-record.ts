import { z } from 'zod';
import { keyedRuleSchema } from './rule-schema.js';

export const callRecordSchema = z.object({
  at: z.iso.datetime(),
  nodeId: z.string(),
  nodeName: z.string(),
  ownerId: z.string().describe('Of its node, at the time.'),
  front: z.enum(['endpoint', 'api', 'mcp', 'app', 'chat', 'schedule']),
  serviceId: z.string().nullable(),
  serviceName: z.string().nullable(),
  tool: z.string().describe('The name by which it was called.'),
  outcome: z
    .enum(['ok', 'error', 'failed', 'refused', 'held', 'interrupted', 'continued'])
    .describe(
      "`error` is the tool's own, `failed` is the service's or the connection's, `refused` never left the gateway, `held` waits for a confirmation or an approval, `interrupted` may have run: the gateway stopped before it ended, and `continued` only asked after an earlier call.",
    ),
  durationMs: z.int(),
  adaptations: z
    .array(
      z.enum([
        'renamed',
        'arguments',
        'selected',
        'select_failed',
        'shrunk',
        'cut',
        'ticket',
        'joined',
        'undelivered',
        'lines',
        'asked',
      ]),
    )
    .describe(
      '`undelivered` means that the socket had closed before the reply, `lines` that waiting messages were put before it, and `asked` that the service asked a question.',
    ),
  cause: z.string().nullable(),
  isOurCause: z.boolean().describe("Whether the cause is free of a service's words. A viewer gets no other."),
  arguments: z.string().nullable().describe('JSON, unless it is clipped.'),
  result: z.string().nullable().describe('JSON, unless it is clipped.'),
  sentArguments: z.string().nullable().describe('What the service got, where that differs.'),
  reply: z.string().nullable().describe('What the endpoint got, where that differs.'),
  rule: keyedRuleSchema.nullable(),
  agentId: z.string().nullable().describe('As the endpoint sent it.'),
  serialNumber: z
    .string()
    .nullable()
    .describe('As the endpoint sent it. It is often empty, or the same for two devices.'),
  approvedBy: z
    .string()
    .nullable()
    .describe('The role of who approved it, or `link` for whoever held the link.'),
  deciderName: z.string().nullable().describe('The user who approved or denied it. A member gets no name.'),
  requestId: z
    .string()
    .nullable()
    .describe(
      'Set for a call that a rule has held, also after it has ended. An approval has it as its `id`.',
    ),
  runId: z.string().nullable().describe('The same for a routine and its steps.'),
  step: z.int().nullable().describe('For a step of a routine, its number.'),
  routine: z.string().nullable().describe('For a step of a routine, the name by which that was called.'),
});

export type CallRecord = z.infer<typeof callRecordSchema>;

/** The outcomes of a call whose end the gateway has seen. */
export type CallStatus = Exclude<CallRecord['outcome'], 'interrupted' | 'continued'>;

export const isFailure = (outcome: CallRecord['outcome']): boolean =>
  !['ok', 'held', 'continued'].includes(outcome);
