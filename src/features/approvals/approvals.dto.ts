import { z } from 'zod';
import { scheduleSchema } from '../../engine/calls/later.js';
import { APPROVAL_STATUSES } from '../../engine/state/approval-store.js';
import { callRecordSchema } from '../../engine/state/call-record.js';
import { keyedRuleSchema } from '../../engine/state/rule-schema.js';
import { listQuerySchema, timestamp } from '../../platform/http/dto.js';
import { plannedStepFields } from '../tools/tools.dto.js';

export const approvalSchema = z
  .object({
    id: z.string(),
    ownerId: z.string().describe('Whose rule asked for it. They decide, or an admin.'),
    nodeId: z.string(),
    nodeName: z.string(),
    nodeOwnerName: z
      .string()
      .nullable()
      .describe("Null for an admin's node. Anyone else can give theirs any name."),
    serviceName: z.string(),
    tool: z.string(),
    summary: z
      .string()
      .optional()
      .describe('What a call to Home Assistant would do, as in "Unlock Front door".'),
    arguments: z
      .record(z.string(), z.unknown())
      .describe('What the service would get, with secrets masked. Empty for a viewer.'),
    steps: z
      .array(
        z.object({
          ...plannedStepFields,
          summary: z.string().optional(),
          arguments: z.record(z.string(), z.unknown()),
        }),
      )
      .optional()
      .describe('For a routine, the steps that approving it runs. Empty for a viewer.'),
    rule: keyedRuleSchema.optional(),
    later: z
      .object({ dueAt: timestamp, schedule: scheduleSchema.nullish() })
      .optional()
      .describe('Set if approving it sets it for this time, and does not run it now.'),
    status: z.enum(APPROVAL_STATUSES),
    createdAt: timestamp,
    expiresAt: timestamp,
    decidedBy: callRecordSchema.shape.approvedBy,
    deciderName: callRecordSchema.shape.deciderName,
    outcome: z
      .enum([
        ...callRecordSchema.shape.outcome.exclude(['interrupted', 'continued']).options,
        'running',
        'lost',
      ])
      .nullable()
      .describe('Of an approved call. It is `lost` if Switchboard stopped while it ran.'),
    cause: z.string().optional().describe('Why an approved call was refused after all.'),
  })
  .meta({ id: 'Approval' });

export const approvalQuerySchema = listQuerySchema.extend({
  q: listQuerySchema.shape.q.describe("Text in the node's name."),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  nodeId: z.string().optional(),
  status: z.enum(APPROVAL_STATUSES).optional(),
});

export const linkSchema = z.strictObject({
  token: z.string().max(200).describe('What follows the # in the link.'),
});

export type ApprovalDto = z.infer<typeof approvalSchema>;
export type ApprovalQuery = z.infer<typeof approvalQuerySchema>;
export type LinkDto = z.infer<typeof linkSchema>;
