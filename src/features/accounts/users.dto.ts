import { z } from 'zod';
import { nameSchema } from '../../engine/state/records.js';
import { limitSchema } from '../../engine/state/rule-schema.js';
import { reason } from '../../platform/errors/input-reason.js';
import { timestamp } from '../../platform/http/dto.js';
import { expectedField } from '../../platform/http/expected.js';
import { ROLES } from '../../platform/http/principal.js';
import { newPassword } from './accounts.dto.js';

/** Names that look the same, or differ only in case, are one name. */
export const foldName = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/[\p{Cc}\p{Cf}]/gu, '')
    .trim()
    .toLowerCase();

export const userNameSchema = nameSchema.refine(foldName, reason('A name is needed.'));
const role = z.enum(ROLES).meta({ id: 'Role' });
const cap = z.int().min(0).max(1_000_000).nullable();

/** They do not hold for an admin. Null is no cap. */
const caps = z.object({
  maxNodes: cap,
  maxServices: cap,
  limit: limitSchema.nullable().describe('On the calls of all their nodes together.'),
});

const belongings = z.object({
  nodeCount: z.int(),
  serviceCount: z.int(),
  profileCount: z.int(),
  conversationCount: z.int(),
  keyCount: z.int(),
});

export const userSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    role,
    isFirstAdmin: z.boolean().describe('This one stays an admin, and can be neither suspended nor deleted.'),
    isSuspended: z.boolean(),
    hasPassword: z.boolean(),
    hasIdentity: z.boolean().describe('Whether they are linked to one at an identity provider.'),
    ...caps.shape,
    ...belongings.shape,
    createdAt: timestamp,
  })
  .meta({ id: 'User' });
export const newUserSchema = z.strictObject({
  name: userNameSchema,
  role,
  ...caps.partial().shape,
  nodeIds: z.array(z.string()).max(100).optional().describe('Nodes to hand to them.'),
  password: newPassword.optional().describe('Without, the answer has an invitation link.'),
});
export const userChangeSchema = z
  .strictObject({ name: userNameSchema, role, isSuspended: z.boolean(), ...caps.shape, ...expectedField })
  .partial();

const seen = z.coerce
  .number()
  .int()
  .optional()
  .describe('As you last read it. If it has changed, nothing is deleted.');
export const userDeletionSchema = z.object({ nodeCount: seen, serviceCount: seen, profileCount: seen });
export const invitationSchema = z
  .object({ url: z.string().describe('Shown only this once.'), expiresAt: timestamp })
  .meta({ id: 'Invitation' });
export const createdUserSchema = userSchema.extend({ invitation: invitationSchema.nullable() });

export type UserDto = z.infer<typeof userSchema>;
export type NewUserDto = z.infer<typeof newUserSchema>;
export type UserChangeDto = z.infer<typeof userChangeSchema>;
export type InvitationDto = z.infer<typeof invitationSchema>;
export type CreatedUserDto = z.infer<typeof createdUserSchema>;
export type UserDeletionDto = z.infer<typeof userDeletionSchema>;
