import { Module } from '@nestjs/common';
import { OpenAiModule } from '../../fronts/openai/openai.module.js';
import { ServicesModule } from '../services/services.module.js';
import { PhrasesController } from './phrases.controller.js';
import { PhrasesRepository } from './phrases.repository.js';
import { PhrasesService } from './phrases.service.js';

@Module({
  imports: [OpenAiModule, ServicesModule],
  controllers: [PhrasesController],
  providers: [PhrasesRepository, PhrasesService],
})
export class PhrasesModule {}
