import { applyDecorators } from '@nestjs/common';
import { z } from 'zod';
import { listingSchema } from '../../engine/state/records.js';
import { Problem } from '../../platform/errors/problem.js';
import { Documented } from '../../platform/http/documented.js';
import { KnownFields } from '../../platform/http/parsed-request.js';
import { limits } from '../../platform/settings/limits.js';
import { decodeText } from '../../platform/text.js';

export const previewQuerySchema = z.object({
  preview: z.stringbool().default(false).describe('Says what would happen, and changes nothing.'),
});

export type PreviewQuery = z.infer<typeof previewQuerySchema>;

export const importQuerySchema = previewQuerySchema.extend({
  listing: listingSchema.default('fit').describe('Of the nodes that it creates.'),
});

const textBodySchema = z.object({ text: z.string().max(limits.inputBytes) });

/** Documents a body that is `{ text }`, or a file's own bytes. */
export const ImportBody = (): MethodDecorator =>
  applyDecorators(
    KnownFields(textBodySchema),
    Documented((swagger) => [
      swagger.ApiConsumes('application/json', 'application/octet-stream'),
      swagger.ApiBody({
        schema: {
          oneOf: [
            { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
            { type: 'string', format: 'binary' },
          ],
        },
      }),
    ]),
  );

export function importText(body: unknown, encoding?: string): string {
  const text = Buffer.isBuffer(body)
    ? decodeText(body, encoding)
    : (textBodySchema.safeParse(body).data?.text ?? '');
  if (text.includes('\0')) throw new Problem('import_not_text', {}, 'text');
  return text;
}
