import { Module } from '@nestjs/common';
import { ActivityModule } from '../activity/activity.module.js';
import { Autostart } from './autostart.js';
import { PreferencesController } from './preferences.controller.js';
import { PreferencesService } from './preferences.service.js';

@Module({
  imports: [ActivityModule],
  controllers: [PreferencesController],
  providers: [PreferencesService, Autostart],
})
export class PreferencesModule {}
