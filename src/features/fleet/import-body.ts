import { applyDecorators } from '@nestjs/common';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import { z } from 'zod';
import { Problem } from '../../platform/errors/problem.js';
import { decodeText } from '../../platform/text.js';

export const importQuerySchema = z.object({
  preview: z.stringbool().default(false).describe('Says what would happen, and changes nothing.'),
});
export type ImportQuery = z.infer<typeof importQuerySchema>;

/** Documents a body that is `{ text }`, or a file's own bytes. */
export const ImportBody = (): MethodDecorator =>
  applyDecorators(
    ApiConsumes('application/json', 'application/octet-stream'),
    ApiBody({
      schema: {
        oneOf: [
          { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
          { type: 'string', format: 'binary' },
        ],
      },
    }),
  );

export function importText(body: unknown): string {
  const text = Buffer.isBuffer(body)
    ? decodeText(body)
    : (z.object({ text: z.string() }).safeParse(body).data?.text ?? '');
  if (text.includes('\0')) throw new Problem('import_not_text', {}, 'text');
  return text;
}
