import { applyDecorators, createParamDecorator, HttpCode, SetMetadata } from '@nestjs/common';
import type { Response } from 'express';
import { z } from 'zod';
import { faultSchema } from '../errors/problem.js';
import { Documented } from './documented.js';
import { RESPONSE_SCHEMA } from './parsed-request.js';
import type { Permission, Principal } from './principal.js';

export const problemSchema = faultSchema
  .omit({ message: true })
  .extend({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    field: z.string().optional(),
  })
  .meta({ id: 'Problem', description: 'An RFC 9457 problem.' });

export const ACCESS = 'access';

export interface Access {
  permission: Permission | 'public';
  /** For hosts that can set no header. */
  acceptsQueryKey?: boolean;
}

/** Declares who may use a route. One that declares nothing is closed to everyone. */
export const Requires = (access: Access): MethodDecorator => SetMetadata(ACCESS, access);

/** Declares the permission that a route needs, documents it and sets its status. A route with no schema answers 204. */
export const Route = (
  permission: Access['permission'],
  summary: string,
  schema?: z.ZodType,
  status = schema ? 200 : 204,
): MethodDecorator =>
  applyDecorators(
    Requires({ permission }),
    SetMetadata(RESPONSE_SCHEMA, schema),
    HttpCode(status),
    Documented((swagger) => [
      swagger.ApiOperation({ summary, ...(permission === 'public' && { security: [] }) }),
      swagger.ApiExtension('x-permission', permission),
      swagger.ApiResponse({ status, standardSchema: schema }),
      swagger.ApiDefaultResponse({ standardSchema: problemSchema }),
    ]),
  );

/** The principal that the guard let in. */
export const Auth = createParamDecorator(
  (_, context) => context.switchToHttp().getResponse<Response>().locals.principal as Principal,
);
