import { isUtf8 } from 'node:buffer';

/** Reads text as Chinese and Western Windows save it too: UTF-16 by its byte order mark, and GBK for what is not UTF-8. */
export function decodeText(bytes: Uint8Array): string {
  const utf16 = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()];
  return new TextDecoder(utf16 ?? (isUtf8(bytes) ? 'utf-8' : 'gb18030')).decode(bytes);
}

/** Postgres takes neither a NUL nor half a character. */
export const storable = (text: string): string => text.replaceAll('\0', ' ').toWellFormed();
