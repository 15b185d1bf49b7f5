import { z } from 'zod';
import { LANGUAGES } from '../../contracts/language.js';
import { PACKAGES } from '../../contracts/packages.js';
import { nameSchema } from '../../engine/state/records.js';
import { reason } from '../../platform/errors/input-reason.js';
import { timestamp } from '../../platform/http/dto.js';
import { ROLES } from '../../platform/http/principal.js';

const code = z.string().trim().max(200);
const password = z.string().max(1000);
export const newPassword = password.min(8, reason('A password has at least 8 characters.'));

export const accessStateSchema = z
  .object({
    hasPassword: z.boolean().describe('Whether the first admin has one.'),
    hasSeveralUsers: z.boolean(),
    isLoggedIn: z.boolean(),
    user: z
      .object({
        id: z.string(),
        name: z.string(),
        role: z.enum(ROLES),
        hasRoomForNodes: z.boolean(),
        hasRoomForServices: z.boolean(),
        hasPassword: z.boolean(),
        hasIdentity: z.boolean(),
      })
      .nullable(),
    isDemo: z.boolean(),
    package: z
      .enum(PACKAGES)
      .nullable()
      .describe('How it is installed. It is told before the set-up, and to whoever is logged in.'),
    identityProvider: z.string().nullable().describe('Its name, if one is set.'),
    hasRolesFromProvider: z.boolean(),
  })
  .meta({ id: 'AccessState' });
/** A browser may name a zone that this Node does not know, which must not keep anyone out. */
const browserZone = z
  .string()
  .max(100)
  .optional()
  .describe('For a user who has chosen none. One that is not known is ignored.');

export const setupSchema = z.object({
  code,
  password: newPassword,
  language: z.enum(LANGUAGES).optional(),
  timeZone: browserZone,
});
export const loginSchema = z.object({
  name: z.string().trim().max(100).optional().describe("Without, it is the first admin's login."),
  password,
});
export const invitationCodeSchema = z.object({ code });
export const inviteeSchema = z.object({
  name: z.string(),
  isNew: z.boolean().describe('False for a link that resets a password.'),
});
export const joinSchema = z.object({
  code,
  password: newPassword,
  language: z.enum(LANGUAGES).optional().describe('For a user who has chosen none.'),
  timeZone: browserZone,
});
export const passwordChangeSchema = z.object({ currentPassword: password, password: newPassword });

export const ownLoginSchema = z
  .object({
    id: z.string(),
    address: z.string().nullable().describe('From which it was made.'),
    userAgent: z.string().nullable(),
    createdAt: timestamp,
    isCurrent: z.boolean(),
  })
  .meta({ id: 'Login' });

const scopeSchema = z
  .enum(['context'])
  .nullable()
  .describe("With `context`, a key for one node can only read that node's context.");

export const keySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    prefix: z.string(),
    userId: z.string().describe('Its maker, for whom it acts.'),
    userName: z.string(),
    nodeId: z.string().nullable(),
    nodeName: z.string().nullable(),
    scope: scopeSchema,
    isReadOnly: z.boolean(),
    mayChat: z.boolean().describe('Whether it may use the chat provider, if its maker may.'),
    createdAt: timestamp,
    expiresAt: timestamp.nullable(),
    hasExpired: z.boolean().describe('It stays true when the clock is set back.'),
  })
  .meta({ id: 'ApiKey' });
export const newKeySchema = z.object({
  name: nameSchema,
  nodeId: z
    .string()
    .min(1)
    .optional()
    .describe('Makes it a key for this one node. Without, it may do all that its maker may.'),
  scope: scopeSchema.optional(),
  isReadOnly: z.boolean().optional().describe('It changes nothing and calls nothing.'),
  mayChat: z
    .boolean()
    .optional()
    .describe("Lets a key for one node use the chat provider, and so spend the provider's credit."),
  expiresAt: z.iso
    .datetime({ offset: true })
    .refine((time) => Date.parse(time) > Date.now(), reason('That time has passed. Give a later one.'))
    .refine(
      (time) => new Date(time).getUTCFullYear() < 10_000,
      reason('That is too far ahead. For a key that never expires, leave it out.'),
    )
    .nullish(),
});
export const issuedKeySchema = keySchema.extend({ key: z.string().describe('Shown only this once.') });

export type AccessStateDto = z.infer<typeof accessStateSchema>;
export type SetupDto = z.infer<typeof setupSchema>;
export type LoginDto = z.infer<typeof loginSchema>;
export type InvitationCodeDto = z.infer<typeof invitationCodeSchema>;
export type InviteeDto = z.infer<typeof inviteeSchema>;
export type JoinDto = z.infer<typeof joinSchema>;
export type PasswordChangeDto = z.infer<typeof passwordChangeSchema>;
export type OwnLoginDto = z.infer<typeof ownLoginSchema>;
export type KeyDto = z.infer<typeof keySchema>;
export type NewKeyDto = z.infer<typeof newKeySchema>;
export type IssuedKeyDto = z.infer<typeof issuedKeySchema>;
