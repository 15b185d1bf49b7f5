import { z } from 'zod';
import { reason } from '../../platform/errors/input-reason.js';

/** Any text in a service's definition. */
export const fieldText = z
  .string()
  .max(65_536)
  .refine((value) => !value.includes('\0'), reason('Text cannot hold a NUL character.'));
