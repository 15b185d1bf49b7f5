import { z } from 'zod';
import { descriptionSchema, nameSchema } from '../../engine/state/records.js';
import { ownerFields } from '../../platform/http/dto.js';
import { expectedField } from '../../platform/http/expected.js';

const profileFields = z.strictObject({
  name: nameSchema,
  description: descriptionSchema.optional(),
  isDefault: z
    .boolean()
    .optional()
    .describe("Its owner's new nodes that name no profile follow it. Each owner has at most one."),
  isShared: z.boolean().optional().describe("Members' nodes may follow it. Only an admin shares."),
});

export const profileSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    description: z.string(),
    ...ownerFields,
    isDefault: z.boolean(),
    isShared: z.boolean(),
    nodeCount: z.int().describe('The nodes that follow it, of those that you can see.'),
  })
  .meta({ id: 'Profile' });

export const newProfileSchema = profileFields.extend({
  fromNodeId: z
    .string()
    .optional()
    .describe("Moves this node's bindings into the profile, which the node then follows."),
});
export const profileEditSchema = profileFields.partial().extend(expectedField);

export const profileDeletionSchema = z.object({
  nodeCount: z.coerce.number().int().min(0).default(0).describe('How many nodes you know to follow it.'),
});

export type ProfileDto = z.infer<typeof profileSchema>;
export type NewProfileDto = z.infer<typeof newProfileSchema>;
export type ProfileEditDto = z.infer<typeof profileEditSchema>;
