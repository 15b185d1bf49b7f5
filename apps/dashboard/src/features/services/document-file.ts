import { problemCodes } from '../../../../../src/contracts/problem-codes';
import { errorOf } from '../../api/client';

/** In UTF-8, or by its byte order mark. */
export async function readDocument(file: File): Promise<string> {
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.addEventListener('loadend', resolve);
    reader.readAsText(file);
  });
  if (typeof reader.result === 'string' && !reader.result.includes('\ufffd\ufffd')) return reader.result;
  throw errorOf({ code: 'file_not_unicode', message: problemCodes.file_not_unicode[1], params: {} });
}
