import { Body, Controller, Get, Param, Post, Res } from '@nestjs/common';
import type { Response } from 'express';
import { z } from 'zod';
import { isRecord } from '../../contracts/json.js';
import { DisconnectSignal } from '../../platform/http/disconnect-signal.js';
import type { Principal } from '../../platform/http/principal.js';
import { Auth, Route } from '../../platform/http/route.js';
import { sendEvent } from '../../platform/http/server-sent-events.js';
import { payload } from '../../platform/http/sizes.js';
import { asChunks, asCompletion } from './openai-format.js';
import { type ChatRequest, ToolLoop } from './tool-loop.js';

const passedThrough = z.looseObject({});

const withPayload = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$loose> =>
  z.object(shape).catchall(payload);

const requestSchema = withPayload({
  messages: z.array(withPayload({ role: z.string() })),
  tools: z.array(withPayload({ function: withPayload({ name: z.string() }).optional() })).nullish(),
  n: z.literal(1, 'Only one choice can be asked for, since its tools really run.').nullish(),
});

@Controller('openai/:id/v1')
export class OpenAiController {
  constructor(private readonly loop: ToolLoop) {}

  @Post('chat/completions')
  @Route('chat.complete', "OpenAI's chat completion, with the node's tools added and run", passedThrough)
  async complete(
    @Auth() principal: Principal,
    @Param('id') nodeId: string,
    @Body({ schema: requestSchema }) body: ChatRequest,
    @DisconnectSignal() signal: AbortSignal,
    @Res() response: Response,
  ): Promise<void> {
    const events = this.loop.run(principal, body, { nodeId, signal });
    if (!body.stream) return void response.json(await asCompletion(events));
    for await (const chunk of asChunks(
      events,
      isRecord(body.stream_options) && body.stream_options.include_usage === true,
    ))
      sendEvent(response, chunk);
    sendEvent(response, '[DONE]');
    response.end();
  }

  @Get('models')
  @Route('chat.complete', "List the provider's models", passedThrough)
  models(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @DisconnectSignal() signal: AbortSignal,
  ): Promise<object> {
    return this.loop.models(principal, id, signal);
  }
}
