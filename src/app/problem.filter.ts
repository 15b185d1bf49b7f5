import { STATUS_CODES } from 'node:http';
import {
  type ArgumentsHost,
  BadRequestException,
  Catch,
  type ExceptionFilter,
  HttpException,
} from '@nestjs/common';
import type { Response } from 'express';
import type { z } from 'zod';
import { ProviderError } from '../fronts/openai/provider.js';
import { isDiskFull } from '../platform/database/embedded-thread.js';
import { isLostRace, isOutage, isOutOfSpace } from '../platform/database/outage.js';
import { messageOf, Problem } from '../platform/errors/problem.js';
import { problemSchema } from '../platform/http/route.js';
import { logError } from '../platform/logging/log.js';
import { inMib, limits } from '../platform/settings/limits.js';
import { Settings } from '../platform/settings/settings.js';
import { sendFailurePage } from './failure-page.js';

/** Answers every failure as an RFC 9457 problem, or under /openai in OpenAI's shape. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly settings: Settings) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const problem = this.explain(asProblem(error));
    const { status, code, message, field, params } = problem;
    const response = host.switchToHttp().getResponse<Response>();
    const openAiError =
      problem instanceof ProviderError
        ? problem.error
        : {
            message,
            type: status < 500 ? 'invalid_request_error' : 'server_error',
            param: field ?? null,
            code,
          };
    const isOpenAi = response.req.path.startsWith('/openai/');
    // A stream that has begun can only say so in its last event.
    if (response.headersSent)
      return void response.end(
        `data: ${JSON.stringify({ error: isOpenAi ? openAiError : problem.toFault() })}\n\n`,
      );
    // An asset can fail after its own headers were set.
    response.set('Cache-Control', 'no-store').removeHeader('Content-Encoding');
    if (isOpenAi) return void response.status(status).json({ error: openAiError });
    if (response.req.method === 'GET' && response.req.path.startsWith('/api/auth/oidc'))
      return sendFailurePage(response, problem);
    if (code === 'too_many_attempts') response.set('Retry-After', String(params.seconds));
    const body: z.infer<typeof problemSchema> = {
      type: 'about:blank',
      title: STATUS_CODES[status] ?? 'Error',
      status,
      code,
      detail: message,
      field,
      params,
    };
    response.status(status).type('application/problem+json').json(body);
  }

  /** One write to a full disk ends the embedded database, and the requests behind it only see it go. */
  private explain(problem: Problem): Problem {
    const { databaseUrl, home } = this.settings;
    return problem.code === 'database_away' && !databaseUrl && isDiskFull(home)
      ? new Problem('disk_full')
      : problem;
  }
}

export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (isLostRace(error)) return new Problem('changed_meanwhile');
  if (isOutOfSpace(error)) return new Problem('disk_full');
  if (isOutage(error)) return new Problem('database_away');

  const status =
    error instanceof HttpException ? error.getStatus() : Number((error as { status?: number }).status);
  if (status === 404) return new Problem('route_not_found');
  if (status === 413) return new Problem('too_large', { limit: inMib(limits.inputBytes) });
  // The JSON parser's own message would quote the body, secrets and all.
  if (error instanceof BadRequestException) return new Problem('invalid_json');
  if (status >= 400 && status < 500) return new Problem('request_unreadable', { reason: messageOf(error) });
  logError('A request', error);
  return new Problem('internal_error');
}
