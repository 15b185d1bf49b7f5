import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE } from '@nestjs/core';
import { Calls } from '../engine/calls/calls.js';
import { Content } from '../engine/calls/content.js';
import { McpMethods } from '../engine/calls/mcp-methods.js';
import { Router } from '../engine/calls/router.js';
import { EventBus } from '../engine/state/event-bus.js';
import { PreferenceStore } from '../engine/state/preference-store.js';
import { PropertyStore } from '../engine/state/property-store.js';
import { Registry } from '../engine/state/registry.js';
import { ServiceStore } from '../engine/state/service-store.js';
import { StatusStore } from '../engine/state/status-store.js';
import { Toolsets } from '../engine/toolset/toolsets.js';
import { GrantStore } from '../engine/upstream/http/oauth/grant-store.js';
import { Upstream } from '../engine/upstream/upstream.js';
import { AccessGuard } from '../features/accounts/access.guard.js';
import { Authenticator } from '../features/accounts/authenticator.js';
import { KeysController } from '../features/accounts/keys.controller.js';
import { LoginController } from '../features/accounts/login.controller.js';
import { PasswordService } from '../features/accounts/password.service.js';
import { TokensRepository } from '../features/accounts/tokens.repository.js';
import { ActivityController } from '../features/activity/activity.controller.js';
import { ActivityRepository } from '../features/activity/activity.repository.js';
import { ActivityService } from '../features/activity/activity.service.js';
import { CallLog } from '../features/activity/call-log.js';
import { Metrics } from '../features/activity/metrics.js';
import { Retention } from '../features/activity/retention.js';
import { AlertMonitor } from '../features/alerts/alert-monitor.js';
import { AlertsController } from '../features/alerts/alerts.controller.js';
import { AppsController } from '../features/apps/apps.controller.js';
import { AppsService } from '../features/apps/apps.service.js';
import { SnapshotWriter } from '../features/backup/snapshot-writer.js';
import { BindingsController } from '../features/bindings/bindings.controller.js';
import { BindingsRepository } from '../features/bindings/bindings.repository.js';
import { ConversationsController } from '../features/chat/conversations.controller.js';
import { ConversationsRepository } from '../features/chat/conversations.repository.js';
import { PlaygroundService } from '../features/chat/playground.service.js';
import { ProviderController } from '../features/chat/provider.controller.js';
import { ConfigEditor } from '../features/config-files/config-editor.js';
import { ConfigFileController } from '../features/config-files/config-file.controller.js';
import { ConfigLoader } from '../features/config-files/config-loader.js';
import { DiagnosisController } from '../features/diagnosis/diagnosis.controller.js';
import { BulkController } from '../features/fleet/bulk.controller.js';
import { BulkService } from '../features/fleet/bulk.service.js';
import { ConfigImportController } from '../features/fleet/config-import.controller.js';
import { ConfigImportService } from '../features/fleet/config-import.service.js';
import { NodeImportService } from '../features/fleet/node-import.service.js';
import { NodesController } from '../features/nodes/nodes.controller.js';
import { NodesRepository } from '../features/nodes/nodes.repository.js';
import { NodesService } from '../features/nodes/nodes.service.js';
import { PreferencesController } from '../features/preferences/preferences.controller.js';
import { ServiceWriter } from '../features/services/service-writer.js';
import { ServicesController } from '../features/services/services.controller.js';
import { ServicesService } from '../features/services/services.service.js';
import { SignInController } from '../features/services/sign-in.controller.js';
import { SignIn } from '../features/services/sign-in.service.js';
import { ContentController } from '../features/tools/content.controller.js';
import { ToolsController } from '../features/tools/tools.controller.js';
import { McpHosts } from '../fronts/mcp/mcp-hosts.js';
import { McpController } from '../fronts/mcp/mcp.controller.js';
import { OpenAiController } from '../fronts/openai/openai.controller.js';
import { ToolLoop } from '../fronts/openai/tool-loop.js';
import { EndpointMethods } from '../fronts/sessions/endpoint-methods.js';
import { McpSessionManager } from '../fronts/sessions/mcp-session-manager.js';
import { DistributedLock } from '../platform/cluster/distributed-lock.js';
import { Leases } from '../platform/cluster/leases.js';
import { Ownership } from '../platform/cluster/ownership.js';
import { Peers } from '../platform/cluster/peers.js';
import { SoleOwner } from '../platform/cluster/sole-owner.js';
import { Database, type Storage } from '../platform/database/database.js';
import { Sealer } from '../platform/secrets/sealer.js';
import { Settings } from '../platform/settings/settings.js';
import { DemoController } from './demo.controller.js';
import { Demo } from './demo.js';
import { EventsGateway } from './events.gateway.js';
import { HealthController } from './health.controller.js';
import { ProblemFilter, validationPipe } from './problem.filter.js';

/** Only wiring. The order of the folders, and not a tree of modules, keeps the parts apart. */
@Module({
  controllers: [
    HealthController,
    LoginController,
    KeysController,
    NodesController,
    BulkController,
    BindingsController,
    ToolsController,
    ServicesController,
    ConversationsController,
    ProviderController,
    OpenAiController,
    AppsController,
    ContentController,
    McpController,
    AlertsController,
    ActivityController,
    PreferencesController,
    DiagnosisController,
    ConfigFileController,
    ConfigImportController,
    SignInController,
    DemoController,
  ],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_FILTER, useClass: ProblemFilter },
    { provide: APP_PIPE, useValue: validationPipe },
    EventsGateway,
    NodesService,
    BulkService,
    ServicesService,
    NodeImportService,
    ServiceWriter,
    ConfigImportService,
    ActivityService,
    AppsService,
    McpHosts,
    PlaygroundService,
    ToolLoop,
    McpSessionManager,
    EndpointMethods,
    AlertMonitor,
    Metrics,
    ConfigEditor,
    ConfigLoader,
    PasswordService,
    Authenticator,
    TokensRepository,
    Calls,
    SignIn,
    McpMethods,
    Content,
    Router,
    Upstream,
    Toolsets,
    NodesRepository,
    ServiceStore,
    BindingsRepository,
    GrantStore,
    StatusStore,
    CallLog,
    Retention,
    ActivityRepository,
    Peers,
    DistributedLock,
    ConversationsRepository,
    PreferenceStore,
    PropertyStore,
    SnapshotWriter,
    Registry,
    EventBus,
  ],
})
export class AppModule {
  static with(settings: Settings, { database, sealer }: Storage, demo?: Demo): DynamicModule {
    return {
      module: AppModule,
      providers: [
        { provide: Settings, useValue: settings },
        { provide: Database, useValue: database },
        { provide: Sealer, useValue: sealer },
        { provide: Ownership, useClass: settings.databaseUrl ? Leases : SoleOwner },
        ...(demo ? [{ provide: Demo, useValue: demo }] : []),
      ],
    };
  }
}
