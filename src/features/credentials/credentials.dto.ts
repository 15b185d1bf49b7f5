import { z } from 'zod';
import { expectedField } from '../../platform/http/expected.js';
import { namedValues } from '../nodes/nodes.dto.js';

export const credentialsSchema = z
  .object({ values: z.record(z.string(), z.string()).describe('Each is `***`.') })
  .meta({ id: 'Credentials' });

export const credentialsEditSchema = z.strictObject({
  values: namedValues(16_384).describe(
    'They fill `{{credential.NAME}}`, and replace all that it had. `***` keeps one.',
  ),
  ...expectedField,
});

export type CredentialsDto = z.infer<typeof credentialsSchema>;
export type CredentialsEditDto = z.infer<typeof credentialsEditSchema>;
