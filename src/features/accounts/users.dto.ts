import { z } from 'zod';
import { nameSchema } from '../../engine/state/records.js';
import { reason } from '../../platform/errors/input-reason.js';
import { timestamp } from '../../platform/http/dto.js';
import { newPassword } from './accounts.dto.js';

/** Names that look the same, or differ only in case, are one name. */
export const foldName = (name: string): string =>
  name
    .normalize('NFKC')
    .replace(/[\p{Cc}\p{Cf}]/gu, '')
    .trim()
    .toLowerCase();

const name = nameSchema.refine(foldName, reason('A name is needed.', '请填写名称。'));
const role = z.enum(['admin']);

export const userSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    role,
    isFirstAdmin: z.boolean().describe('This one can be neither suspended nor deleted.'),
    isSuspended: z.boolean(),
    hasPassword: z.boolean().describe('False until an invitation is accepted.'),
    keyCount: z.int(),
    createdAt: timestamp,
  })
  .meta({ id: 'User' });
export const newUserSchema = z.object({
  name,
  role,
  password: newPassword.optional().describe('Without, the answer has an invitation link.'),
});
export const userChangeSchema = z.object({ name, isSuspended: z.boolean() }).partial();
export const invitationSchema = z
  .object({ url: z.string().describe('Shown only this once.'), expiresAt: timestamp })
  .meta({ id: 'Invitation' });
export const createdUserSchema = userSchema.extend({ invitation: invitationSchema.nullable() });

export type UserDto = z.infer<typeof userSchema>;
export type NewUserDto = z.infer<typeof newUserSchema>;
export type UserChangeDto = z.infer<typeof userChangeSchema>;
export type InvitationDto = z.infer<typeof invitationSchema>;
export type CreatedUserDto = z.infer<typeof createdUserSchema>;
