import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_INTERCEPTOR, APP_PIPE } from '@nestjs/core';
import { EngineModule } from '../engine/engine.module.js';
import { AccountsModule } from '../features/accounts/accounts.module.js';
import { ActivityModule } from '../features/activity/activity.module.js';
import { AlertsModule } from '../features/alerts/alerts.module.js';
import { ApprovalsModule } from '../features/approvals/approvals.module.js';
import { AppsModule } from '../features/apps/apps.module.js';
import { AuditModule } from '../features/audit/audit.module.js';
import { BackupModule } from '../features/backup/backup.module.js';
import { BindingsModule } from '../features/bindings/bindings.module.js';
import { ChannelsModule } from '../features/channels/channels.module.js';
import { ChatModule } from '../features/chat/chat.module.js';
import { ConfigFilesModule } from '../features/config-files/config-files.module.js';
import { CredentialsModule } from '../features/credentials/credentials.module.js';
import { DiagnosisModule } from '../features/diagnosis/diagnosis.module.js';
import { DiscoverModule } from '../features/discover/discover.module.js';
import { EverydayModule } from '../features/everyday/everyday.module.js';
import { FleetModule } from '../features/fleet/fleet.module.js';
import { NodesModule } from '../features/nodes/nodes.module.js';
import { PhrasesModule } from '../features/phrases/phrases.module.js';
import { PreferencesModule } from '../features/preferences/preferences.module.js';
import { ProfilesModule } from '../features/profiles/profiles.module.js';
import { ServicesModule } from '../features/services/services.module.js';
import { ToolsModule } from '../features/tools/tools.module.js';
import { BridgesModule } from '../fronts/bridges/bridges.module.js';
import { McpModule } from '../fronts/mcp/mcp.module.js';
import { OpenAiModule } from '../fronts/openai/openai.module.js';
import { SessionsModule } from '../fronts/sessions/sessions.module.js';
import type { Storage } from '../platform/database/database.js';
import { AuditInterceptor } from '../platform/http/audited.js';
import { SizesInterceptor } from '../platform/http/sizes.interceptor.js';
import { UnknownFieldsInterceptor } from '../platform/http/unknown-fields.js';
import { validationPipe } from '../platform/http/validation.pipe.js';
import { PlatformModule } from '../platform/platform.module.js';
import { Settings } from '../platform/settings/settings.js';
import { DemoController } from './demo.controller.js';
import { Demo } from './demo.js';
import './drivers.js';
import { EventsGateway } from './events.gateway.js';
import { HealthController } from './health.controller.js';
import { ProblemFilter } from './problem.filter.js';

@Module({
  imports: [
    EngineModule,
    AccountsModule,
    ActivityModule,
    AlertsModule,
    ApprovalsModule,
    AppsModule,
    AuditModule,
    BackupModule,
    BindingsModule,
    ChannelsModule,
    ChatModule,
    ConfigFilesModule,
    CredentialsModule,
    DiagnosisModule,
    DiscoverModule,
    EverydayModule,
    FleetModule,
    NodesModule,
    PhrasesModule,
    PreferencesModule,
    ProfilesModule,
    ServicesModule,
    ToolsModule,
    BridgesModule,
    McpModule,
    OpenAiModule,
    SessionsModule,
  ],
  controllers: [HealthController, DemoController],
  providers: [
    { provide: APP_FILTER, useClass: ProblemFilter },
    { provide: APP_PIPE, useValue: validationPipe },
    { provide: APP_INTERCEPTOR, useClass: SizesInterceptor },
    { provide: APP_INTERCEPTOR, useClass: UnknownFieldsInterceptor },
    { provide: APP_INTERCEPTOR, useClass: AuditInterceptor },
    EventsGateway,
  ],
})
export class AppModule {
  static with(settings: Settings, storage: Storage, demo?: Demo): DynamicModule {
    return {
      module: AppModule,
      imports: [PlatformModule.with(settings, storage)],
      providers: demo ? [{ provide: Demo, useValue: demo }] : [],
    };
  }
}
