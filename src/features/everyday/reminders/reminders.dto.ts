import { z } from 'zod';
import { scheduleSchema } from '../../../engine/calls/later.js';
import { listQuerySchema, timestamp } from '../../../platform/http/dto.js';
import { expectedField } from '../../../platform/http/expected.js';
import { limits } from '../../../platform/settings/limits.js';
import { textSchema } from '../../channels/text-schema.js';
import { callSchema } from '../../tools/tools.dto.js';

const repeat = scheduleSchema.shape.repeat.max(100).nullable();

export const reminderSchema = z
  .object({
    id: z.string(),
    nodeId: z.string(),
    nodeName: z.string(),
    ownerId: z.string(),
    kind: z.enum(['reminder', 'call']).describe('A call for later can be cancelled, but not changed.'),
    text: z.string().describe('For a call, its tool and its arguments, with secrets masked.'),
    at: timestamp.describe('When it is next due.'),
    repeat,
    timeZone: z.string().describe("The zone of its schedule, or else that of its node's owner."),
  })
  .meta({ id: 'Reminder' });

export const reminderQuerySchema = listQuerySchema.extend({ nodeId: z.string().optional() });

const fields = z.object({
  text: textSchema(limits.reminderCharacters),
  at: z.string().trim().max(100).optional().describe("ISO 8601, in the owner's zone unless it names one."),
  inMinutes: z.number().optional(),
  repeat: repeat.optional(),
});
export const newReminderSchema = fields.extend({ nodeId: z.string() });
export const newLaterCallSchema = newReminderSchema.omit({ text: true }).extend(callSchema.shape);
export const reminderEditSchema = fields.partial().extend(expectedField);

export type ReminderDto = z.infer<typeof reminderSchema>;
export type ReminderQuery = z.infer<typeof reminderQuerySchema>;
export type NewReminderDto = z.infer<typeof newReminderSchema>;
export type ReminderEditDto = z.infer<typeof reminderEditSchema>;
export type NewLaterCallDto = z.infer<typeof newLaterCallSchema>;
