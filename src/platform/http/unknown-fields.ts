// A field that is mistyped would be taken for its default in silence, and that default may be to restrict nothing.
import { type CallHandler, type ExecutionContext, type NestInterceptor, SetMetadata } from '@nestjs/common';
import type { Request } from 'express';
import type { Observable } from 'rxjs';
import type { z } from 'zod';
import { phrase } from '../../contracts/language.js';
import { nearestNames } from '../../contracts/nearest.js';
import { invalidInput, type Problem } from '../errors/problem.js';
import { bodySchemaOf, querySchemaOf, readSchemaOf } from './parsed-request.js';
import { containerFor, partOf, type Schema } from './schema-parts.js';

const IS_CALLBACK = 'isCallback';
const MAX_NAME_LENGTH = 100;

/** For a sign-in's callback, to which a provider may add what it likes. */
export const TakesAnyField = (): MethodDecorator => SetMetadata(IS_CALLBACK, true);

/** Refuses a request to the API that holds a field or a query parameter which its route does not know. */
export class UnknownFieldsInterceptor implements NestInterceptor {
  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = context.switchToHttp().getRequest<Request>();
    if (/^\/api\//i.test(request.path) && !Reflect.getMetadata(IS_CALLBACK, context.getHandler())) {
      keepKnown(request.query, querySchemaOf(context));
      if (!Buffer.isBuffer(request.body))
        keepKnown(request.body, bodySchemaOf(context), readSchemaOf(context));
    }
    return next.handle();
  }
}

/**
 * An object with an `id` counts as one that was read, and loses the fields that only a response has. Without an `id`,
 * such a field was meant to set something, and so is refused too.
 * @throws Problem for the first field that is not known
 */
function keepKnown(value: unknown, takes: Schema, shows?: Schema, path = '', isInRead = false): void {
  if (!value || typeof value !== 'object') return;
  const [taken, shown] = [containerFor(value, takes), containerFor(value, shows)];
  // Validation names a value of the wrong kind.
  if (!taken) return;
  const isRead = isInRead || ('id' in value && Boolean(partOf(shown, 'id')));
  for (const [key, item] of Object.entries(value)) {
    const [part, shownPart] = [partOf(taken, key), partOf(shown, key)];
    if (part) keepKnown(item, part, shownPart, `${path}${key}.`, isRead);
    else if (isRead && (shownPart || key === 'warnings')) Reflect.deleteProperty(value, key);
    else throw unknownField(path, key, Object.keys((taken as z.ZodObject).shape), Boolean(shownPart));
  }
}

function unknownField(path: string, key: string, known: string[], isShown: boolean): Problem {
  const field = (path + key).slice(-MAX_NAME_LENGTH).toWellFormed();
  const [nearest] = nearestNames(key, known);
  const refusal = isShown
    ? phrase('This route does not take "{field}". It can only be read here.', { field })
    : phrase('This route does not take "{field}".', { field });
  return invalidInput(
    nearest
      ? phrase('{refusal} The nearest name that it takes is "{nearest}".', { refusal, nearest })
      : refusal,
    field,
  );
}
