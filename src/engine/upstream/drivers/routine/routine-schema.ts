// The `routines` of a service, as a person gives them.
import { z } from 'zod';
import { MAX_STEPS, MAX_WAIT_SECONDS } from '../../../../contracts/routine.js';
import { withSize } from '../../../../platform/http/sizes.js';
import { limits } from '../../../../platform/settings/limits.js';
import { nameSchema } from '../../../state/records.js';
import { fieldText } from '../../field-text.js';
import { parametersSchema } from '../../http/request-schema.js';

// A union of the two kinds of step would refuse a mistyped field without naming it.
const stepSchema = z
  .strictObject({
    serviceId: fieldText.trim().describe("The service's id, or else its name."),
    tool: fieldText.describe("The tool's name at its service."),
    arguments: z
      .record(z.string(), z.unknown())
      .describe(
        'A value takes `{{arg.NAME}}`, `{{step.1}}`, `{{var.NAME}}`, `{{node.id}}` and `{{node.name}}`.',
      ),
    onFailure: z.enum(['stop', 'continue']).describe('By default `stop`.'),
    isTold: z.boolean().describe('Whether the reply holds its result. By default it does.'),
    waitSeconds: z.int().min(1).max(MAX_WAIT_SECONDS).describe('A step that waits has no other field.'),
  })
  .partial()
  .meta({ id: 'RoutineStep' });

const routineSchema = z
  .strictObject({
    name: nameSchema,
    description: fieldText.optional().describe('What people say to start it. The model reads this.'),
    parameters: parametersSchema,
    steps: z.array(stepSchema).min(1).max(MAX_STEPS),
  })
  .meta({ id: 'Routine' });

export const routinesField = withSize(z.array(routineSchema), limits.routines)
  .optional()
  .describe("Each is one tool, which runs several of its node's tools.");

export type GivenStep = z.infer<typeof stepSchema>;
export type GivenRoutine = z.infer<typeof routineSchema>;
