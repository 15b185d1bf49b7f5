import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
  SetMetadata,
} from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { Response } from 'express';
import type { Observable } from 'rxjs';
import { attempt } from 'es-toolkit/util';
import { type JsonObject, recordIn, textOf } from '../../contracts/json.js';
import { countBodyFor } from './json-body.js';
import { bodySchemaOf } from './parsed-request.js';
import type { Principal } from './principal.js';
import { assertSizes } from './sizes.js';

const STORED = 'stored';

type Reader<Provider> = (
  provider: Provider,
  principal: Principal,
  ids: { id: string; bindingId: string },
) => Promise<unknown>;
type Class<Provider> = new (...args: never[]) => Provider;

/**
 * For a route that takes back what an earlier release stored, and so may get more than the usual sizes.
 * @param read gives the stored thing as the API shows it. Its `id` comes from the path, or else from the body
 */
export const Revises = <Provider>(type: Class<Provider>, read: Reader<Provider>): MethodDecorator =>
  SetMetadata(STORED, { type, read });

/** Refuses a body with a part that is too large, on every route and before anything else reads it. */
@Injectable()
export class SizesInterceptor implements NestInterceptor {
  constructor(private readonly modules: ModuleRef) {}

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const response = context.switchToHttp().getResponse<Response>();
    const request = response.req;
    const principal = response.locals.principal as Principal | undefined;
    if (principal) countBodyFor({ id: principal.userId, role: principal.role }, response);
    const body: unknown = Buffer.isBuffer(request.body) ? undefined : request.body;
    const [refusal] = attempt(() => assertSizes(body, bodySchemaOf(context)));
    if (!refusal) return next.handle();

    const revises = Reflect.getMetadata(STORED, context.getHandler()) as
      { type: Class<unknown>; read: Reader<unknown> } | undefined;
    const { id = recordIn(body).id, bindingId }: JsonObject = request.params;
    const stored = await revises
      ?.read(this.modules.get(revises.type, { strict: false }), principal as Principal, {
        id: textOf(id),
        bindingId: textOf(bindingId),
      })
      .catch(() => undefined);
    if (!stored) throw refusal;
    assertSizes(body, bodySchemaOf(context), stored);
    return next.handle();
  }
}
