import { createParamDecorator } from '@nestjs/common';
import type { Response } from 'express';

/** A signal that aborts when the caller leaves before the answer. */
export const DisconnectSignal = createParamDecorator((_, context): AbortSignal => {
  const response = context.switchToHttp().getResponse<Response>();
  const controller = new AbortController();
  response.once('close', () => response.writableFinished || controller.abort());
  return controller.signal;
});
