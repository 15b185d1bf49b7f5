import { z } from 'zod';

/** Any text in a service's definition. */
export const fieldText = z
  .string()
  .max(65_536)
  .refine((value) => !value.includes('\0'), 'Text cannot hold a NUL character.');
