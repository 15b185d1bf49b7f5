import type { NextFunction, Request, Response } from 'express';
import { countJsonValues, MAX_JSON_VALUES, parseJson } from '../../contracts/json.js';
import { Problem } from '../errors/problem.js';
import { isTooDeep, limits } from '../settings/limits.js';

/** A body that takes less memory is never refused for the sake of others. */
const SMALL_BYTES = 1024 * 1024;

/** About how much memory the large bodies take that are being answered. */
let heldBytes = 0;

/** Parses a body that has been read as text. It is weighed first, since parsing can take twenty times its size. */
export function parseJsonBody(request: Request, response: Response, next: NextFunction): void {
  const text: unknown = request.body;
  // A restore reads its upload itself, once it knows who sends it.
  if (text === undefined && request.path === '/api/backup/restore') return next();
  if (text === undefined && Number(request.headers['content-length']) > 0) throw new Problem('invalid_json');
  if (typeof text !== 'string') return next();
  const [, charset] = /charset="?(?!"|utf-)([\w-]+)/i.exec(request.headers['content-type'] ?? '') ?? [];
  if (charset) throw new Problem('request_unreadable', { reason: `unsupported charset "${charset}"` });
  hold(text, response);
  const body = text ? parseJson(text, Infinity) : {};
  if (!body || typeof body !== 'object') throw new Problem('invalid_json');
  if (isTooDeep(body)) throw new Problem('too_deep', { limit: limits.nesting });
  request.body = body;
  next();
}

function hold(text: string, response: Response): void {
  const values = countJsonValues(text);
  if (values > MAX_JSON_VALUES) throw new Problem('too_many_values', { limit: MAX_JSON_VALUES });
  const bytes = text.length + values * limits.valueBytes;
  if (bytes < SMALL_BYTES || response.closed) return;
  if (heldBytes + bytes > limits.requestsBytes) throw new Problem('too_busy');
  heldBytes += bytes;
  response.once('close', () => (heldBytes -= bytes));
}
