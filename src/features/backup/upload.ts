import type { Request } from 'express';
import { phrase } from '../../contracts/language.js';
import { invalidInput, Problem, validate } from '../../platform/errors/problem.js';
import { inMib, limits } from '../../platform/settings/limits.js';
import { type UploadDto, uploadSchema } from './backup.dto.js';

const tooLarge = (): Problem =>
  new Problem('backup_too_large', { limit: inMib(limits.uploadedBackupBytes) }, 'file');

/** It is a form, since a proxy may log a passphrase in a header or a URL. @throws Problem */
export async function readUpload(request: Request): Promise<UploadDto> {
  const { 'content-length': length, 'content-type': type = '' } = request.headers;
  if (Number(length) > limits.uploadedBackupBytes) throw tooLarge();
  const form = await new Response(chunksOf(request), { headers: { 'content-type': type } })
    .formData()
    .catch((error: unknown) => {
      throw error instanceof Problem
        ? error
        : invalidInput(
            phrase('Send the backup as multipart/form-data, with the fields file and passphrase.'),
          );
    });
  return validate(uploadSchema, Object.fromEntries(form));
}

async function* chunksOf(request: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let bytes = 0;
  for await (const chunk of request) {
    if ((bytes += chunk.length) > limits.uploadedBackupBytes) throw tooLarge();
    yield chunk;
  }
}
