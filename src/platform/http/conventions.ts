import { applyDecorators, createParamDecorator, HttpCode, SetMetadata } from '@nestjs/common';
import { ApiDefaultResponse, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { Response } from 'express';
import { z } from 'zod';
import { faultSchema } from '../errors/problem.js';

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

/** Documents a route and sets its status. A route with no schema answers 204. */
export const Route = (summary: string, schema?: z.ZodType, status = schema ? 200 : 204): MethodDecorator =>
  applyDecorators(
    HttpCode(status),
    ApiOperation({ summary }),
    ApiResponse({ status, standardSchema: schema }),
    ApiDefaultResponse({ standardSchema: problemSchema }),
  );

export const IS_OPEN = 'isOpen';

/** Lets anyone use a route. All others are closed. */
export const Open = (): MethodDecorator =>
  applyDecorators(SetMetadata(IS_OPEN, true), ApiOperation({ security: [] }));

export const NODE_KEY = 'nodeKey';

/** Lets in a key of the node that the route's `:id` names. */
export const TakesNodeKey = (options: { alsoInQuery?: boolean } = {}): MethodDecorator =>
  SetMetadata(NODE_KEY, options);

/** Whether the guard let in the admin, and not a node's key. */
export const IsAdmin = createParamDecorator(
  (_, context): boolean => context.switchToHttp().getResponse<Response>().locals.caller === 'admin',
);

/** A signal that aborts when the caller leaves before the answer. */
export const DisconnectSignal = createParamDecorator((_, context): AbortSignal => {
  const response = context.switchToHttp().getResponse<Response>();
  const hangUp = new AbortController();
  response.once('close', () => response.writableFinished || hangUp.abort());
  return hangUp.signal;
});

export const timestamp = z.iso.datetime();
export const isoOrNull = (date: Date | null): string | null => date?.toISOString() ?? null;

export const listQuerySchema = z.object({
  q: z.string().max(200).default('').describe('Text to look for.'),
  limit: z.coerce.number().int().min(1).max(10_000).default(100),
  offset: z.coerce.number().int().min(0).default(0),
});
export type ListQuery = z.infer<typeof listQuerySchema>;

export interface List<T> {
  items: T[];
  total: number;
}

export const listOf = <T extends z.ZodType>(
  item: T,
): z.ZodObject<{ items: z.ZodArray<T>; total: z.ZodInt }> =>
  z.object({ items: z.array(item), total: z.int() });

export const mentions = (item: { name: string; description?: string }, q: string): boolean =>
  `${item.name}\n${item.description ?? ''}`.toLowerCase().includes(q.trim().toLowerCase());

/** Searches and pages `all`, and presents only the page. */
export function pageOf<T extends { name: string; description?: string }, Dto>(
  all: Iterable<T>,
  { q, limit, offset }: ListQuery,
  present: (item: T) => Dto,
): List<Dto> {
  const found = [...all].filter((item) => mentions(item, q));
  return { items: found.slice(offset, offset + limit).map(present), total: found.length };
}
