import { applyDecorators } from '@nestjs/common';
import { throttle } from 'es-toolkit/function';
import type { Response } from 'express';
import { z } from 'zod';
import type { ClientContext } from '../../engine/upstream/client.js';
import { Problem } from '../../platform/errors/problem.js';
import { Documented } from '../../platform/http/documented.js';
import { Route } from '../../platform/http/route.js';
import { sendEvent } from '../../platform/http/server-sent-events.js';
import type { CatalogDto } from './services.dto.js';

const OUTPUT_GAP_MS = 200;

export interface Watch extends Pick<ClientContext, 'onOutput'> {
  signal: AbortSignal;
}

export const TestEventsRoute = (summary: string): MethodDecorator =>
  applyDecorators(
    Documented((swagger) => [swagger.ApiProduces('text/event-stream')]),
    Route(
      'service.write',
      `${summary}. It streams { output } while a program starts, and then { catalog } or { error }`,
      z.string(),
    ),
  );

/** A failure before the first event keeps its own status. */
export async function streamTest(
  response: Response,
  signal: AbortSignal,
  test: (watch: Watch) => Promise<CatalogDto>,
): Promise<void> {
  const ended = new AbortController();
  const onOutput = throttle(
    (lines: () => string[]) => sendEvent(response, { output: lines() }),
    OUTPUT_GAP_MS,
    { signal: ended.signal },
  );
  try {
    sendEvent(response, { catalog: await test({ signal, onOutput }).finally(() => ended.abort()) });
  } catch (error) {
    if (!response.headersSent || !(error instanceof Problem)) throw error;
    sendEvent(response, { error: error.toFault() });
  }
  response.end();
}
