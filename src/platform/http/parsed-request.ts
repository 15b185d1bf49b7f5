// A request as its route's schemas read it, for interceptors, which run before Nest's validation does.
import { type ExecutionContext, SetMetadata } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import type { Request } from 'express';
import { z } from 'zod';
import { cached } from '../cached.js';

const BODY_SCHEMA = 'bodySchema';
const NO_FIELDS = z.object({});

/** For a route that reads its body itself: the fields that it knows. */
export const KnownFields = (schema: z.ZodType): MethodDecorator => SetMetadata(BODY_SCHEMA, schema);

/** Without the fields that the route does not know. Undefined for a body that it will refuse. */
export const parsedBodyOf = cached((context: ExecutionContext): unknown => {
  const known = Reflect.getMetadata(BODY_SCHEMA, context.getHandler()) as z.ZodType | undefined;
  const schema = schemaOf(context, RouteParamtypes.BODY) ?? known ?? NO_FIELDS;
  return schema.safeParse(requestOf(context).body).data;
});

/** The same for its query. */
export const parsedQueryOf = (context: ExecutionContext): unknown =>
  (schemaOf(context, RouteParamtypes.QUERY) ?? NO_FIELDS).safeParse(requestOf(context).query).data;

const requestOf = (context: ExecutionContext): Request => context.switchToHttp().getRequest<Request>();

function schemaOf(context: ExecutionContext, part: RouteParamtypes): z.ZodType | undefined {
  const parameters: unknown = Reflect.getMetadata(
    ROUTE_ARGS_METADATA,
    context.getClass(),
    context.getHandler().name,
  );
  return Object.entries((parameters ?? {}) as Record<string, { schema?: z.ZodType }>).find(([key]) =>
    key.startsWith(`${part}:`),
  )?.[1].schema;
}
