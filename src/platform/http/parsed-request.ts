// A route's schemas, for interceptors, which run before Nest's validation does.
import { type ExecutionContext, SetMetadata } from '@nestjs/common';
import { ROUTE_ARGS_METADATA } from '@nestjs/common/constants.js';
import { RouteParamtypes } from '@nestjs/common/enums/route-paramtypes.enum.js';
import { z } from 'zod';

const BODY_SCHEMA = 'bodySchema';
const READ_SCHEMA = 'readSchema';
const NO_FIELDS = z.object({});

/** For a route that reads its body itself: the fields that it knows. */
export const KnownFields = (schema: z.ZodType): MethodDecorator => SetMetadata(BODY_SCHEMA, schema);

/** Names the object that may be sent to a route as it was read. Without this, it is the one that the route answers with. */
export const TakesBack = (schema: z.ZodType): MethodDecorator => SetMetadata(READ_SCHEMA, schema);

export const RESPONSE_SCHEMA = 'responseSchema';

const declared = (context: ExecutionContext, key: string): z.ZodType | undefined =>
  Reflect.getMetadata(key, context.getHandler()) as z.ZodType | undefined;

export const bodySchemaOf = (context: ExecutionContext): z.ZodType =>
  schemaOf(context, RouteParamtypes.BODY) ?? declared(context, BODY_SCHEMA) ?? NO_FIELDS;

export const querySchemaOf = (context: ExecutionContext): z.ZodType =>
  schemaOf(context, RouteParamtypes.QUERY) ?? NO_FIELDS;

export const readSchemaOf = (context: ExecutionContext): z.ZodType | undefined =>
  declared(context, READ_SCHEMA) ?? declared(context, RESPONSE_SCHEMA);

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
