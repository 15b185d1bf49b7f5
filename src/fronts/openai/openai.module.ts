import { Module } from '@nestjs/common';
import { OpenAiController } from './openai.controller.js';
import { ToolLoop } from './tool-loop.js';

@Module({
  controllers: [OpenAiController],
  providers: [ToolLoop],
  exports: [ToolLoop],
})
export class OpenAiModule {}
