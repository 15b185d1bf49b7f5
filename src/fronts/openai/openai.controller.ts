import { Body, Controller, Get, Param, Post, Res } from '@nestjs/common';
import type { Response } from 'express';
import { z } from 'zod';
import { isRecord } from '../../contracts/json.js';
import { Registry } from '../../engine/state/registry.js';
import { DisconnectSignal, Route, TakesNodeKey } from '../../platform/http/conventions.js';
import { sendEvent } from '../../platform/http/server-sent-events.js';
import { asChunks, asCompletion } from './openai-format.js';
import { type ChatRequest, ToolLoop } from './tool-loop.js';

const passedThrough = z.looseObject({});

const requestSchema = z.looseObject({
  messages: z.array(z.looseObject({ role: z.string() })),
  tools: z.array(z.looseObject({ function: z.looseObject({ name: z.string() }).optional() })).nullish(),
  n: z.literal(1, 'Only one choice can be asked for, since its tools really run.').nullish(),
});

@Controller('openai/:id/v1')
export class OpenAiController {
  constructor(
    private readonly loop: ToolLoop,
    private readonly registry: Registry,
  ) {}

  @Post('chat/completions')
  @TakesNodeKey()
  @Route("OpenAI's chat completion, with the node's tools added and run", passedThrough)
  async complete(
    @Param('id') nodeId: string,
    @Body({ schema: requestSchema }) body: ChatRequest,
    @DisconnectSignal() signal: AbortSignal,
    @Res() response: Response,
  ): Promise<void> {
    const events = this.loop.run(body, { nodeId, signal });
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
  @TakesNodeKey()
  @Route("List the provider's models", passedThrough)
  models(@Param('id') id: string, @DisconnectSignal() signal: AbortSignal): Promise<object> {
    this.registry.node(id);
    const { provider } = this.loop;
    return provider.json('/models', undefined, signal).catch((problem: { status: number }) => {
      // Some providers have no such list.
      if (problem.status !== 404) throw problem;
      return {
        object: 'list',
        data: [{ id: provider.settings.model, object: 'model', created: 0, owned_by: 'provider' }],
      };
    });
  }
}
