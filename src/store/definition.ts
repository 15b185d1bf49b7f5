import { z } from 'zod';
import {
  credentialsInUrl,
  credentialsInValues,
  maskUrl,
  maskValues,
  unmaskUrl,
  unmaskValues,
} from '../reporting/masking.js';
import { parseServiceUrl } from './addresses.js';

const DEFAULT_TIMEOUT_MS = 300_000;

export const definitionSchema = z.object({
  url: z.string().max(8192),
  headers: z.record(
    z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
    z
      .string()
      .trim()
      .regex(/^[\t\x20-\x7e]*$/, 'A header value holds only printable ASCII characters.'),
    {
      error: (issue) =>
        issue.code === 'invalid_key' ? 'A header name holds only letters, digits and dashes.' : undefined,
    },
  ),
  timeoutMs: z.int().min(1).max(86_400_000).describe('How long a call may run.'),
});

/** How to reach a service. It is sealed whole. */
export type Definition = z.infer<typeof definitionSchema>;

/** Makes a definition from what a user gave. What they left out or left masked comes from the stored one. */
export function reviseDefinition(edit: Partial<Definition>, stored?: Definition): Definition {
  return {
    url: unmaskUrl(parseServiceUrl(edit.url ?? stored?.url ?? ''), stored?.url, 'url'),
    headers: unmaskValues(edit.headers ?? stored?.headers ?? {}, stored?.headers, 'headers'),
    timeoutMs: edit.timeoutMs ?? stored?.timeoutMs ?? DEFAULT_TIMEOUT_MS,
  };
}

export const maskDefinition = (definition: Definition): Definition => ({
  ...definition,
  url: maskUrl(definition.url),
  headers: maskValues(definition.headers),
});

export const credentialsIn = ({ url, headers }: Definition): string[] => [
  ...credentialsInUrl(url),
  ...credentialsInValues(headers),
];
