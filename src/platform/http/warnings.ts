import type { CallHandler, ExecutionContext, NestInterceptor } from '@nestjs/common';
import type { Request, Response } from 'express';
import { map, type Observable } from 'rxjs';
import { z } from 'zod';
import { isRecord, type JsonObject } from '../../contracts/json.js';
import { faultSchema, type Problem } from '../errors/problem.js';
import { parsedBodyOf, parsedQueryOf } from './parsed-request.js';

const MAX_WARNINGS = 100;

export const warningsSchema = z
  .array(
    z.object({
      code: z.enum([
        'unknown_field',
        'unknown_parameter',
        'unused_field',
        'key_ignored',
        'reference_unfilled',
        'address_left_out',
        'alternative_left_out',
        'custom_tool_left_out',
        'tool_names_differ',
        'bound_by_profile',
        'left_to_profile',
        'address_of_other',
        'program_shared',
        'fixed_argument_unfit',
        'tool_withheld',
        'bounds_contradict',
        'webhook_missing',
        'public_url_missing',
        'time_zone_missing',
      ]),
      message: z.string(),
      field: z.string().describe('In a config, the name of the entry.'),
      params: faultSchema.shape.params.optional(),
    }),
  )
  .describe(
    'What the request held that had no effect, or may not have the one that was meant. Left out if there was nothing.',
  );
export type Warning = z.infer<typeof warningsSchema>[number];

export const warningOf = (problem: Problem): Warning =>
  ({ ...problem.toFault(), field: problem.field }) as Warning;

/** The dotted paths that parsing has left out. */
function* droppedPaths(given: unknown, parsed: unknown, path = ''): Generator<string> {
  if (!given || !parsed || typeof given !== 'object' || typeof parsed !== 'object') return;
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(parsed, key)) yield path + key;
    else if (value !== (parsed as JsonObject)[key])
      yield* droppedPaths(value, (parsed as JsonObject)[key], `${path}${key}.`);
  }
}

function unknownIn(given: unknown, parsed: unknown): string[] {
  if (!isRecord(given) || Buffer.isBuffer(given)) return [];
  const paths: string[] = [];
  for (const path of droppedPaths(given, parsed))
    if (paths.push(path.slice(0, 200).toWellFormed()) >= MAX_WARNINGS) break;
  return paths;
}

/**
 * Names what a request to the API held and its route does not know: in `warnings`, and in a header, since not every
 * response has a JSON body. A field that is mistyped would otherwise be taken for its default, in silence.
 */
export class WarningsInterceptor implements NestInterceptor {
  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const request = context.switchToHttp().getRequest<Request>();
    if (!/^\/api\//i.test(request.path)) return next.handle();
    const warnings = [
      ...unknownIn(request.body, parsedBodyOf(context)).map((field) =>
        ignored('unknown_field', 'field', field),
      ),
      ...unknownIn(request.query, parsedQueryOf(context)).map((field) =>
        ignored('unknown_parameter', 'parameter', field),
      ),
    ];
    if (warnings.length === 0) return next.handle();

    const names = warnings
      .slice(0, 10)
      .map(({ field }) => encodeURIComponent(field.slice(0, 30).toWellFormed()));
    context.switchToHttp().getResponse<Response>().set('Switchboard-Ignored', names.join());
    return next.handle().pipe(map((body: unknown) => withWarnings(body, warnings)));
  }
}

const ignored = (code: Warning['code'], kind: string, field: string): Warning => ({
  code,
  field,
  message: `This route takes no ${kind} "${field}", so it had no effect. /api/docs lists those that it takes.`,
});

/** A tool's result may have a `warnings` of its own, which is not overwritten. */
export function withWarnings<T>(body: T, warnings: Warning[]): T {
  if (!isRecord(body) || warnings.length === 0) return body;
  const own: unknown = body.warnings ?? [];
  return Array.isArray(own) ? { ...body, warnings: [...(own as unknown[]), ...warnings] } : body;
}
