import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_PIPE } from '@nestjs/core';
import { KeysController } from '../api/access/keys.controller.js';
import { LoginController } from '../api/access/login.controller.js';
import { ActivityController } from '../api/activity/activity.controller.js';
import { ActivityService } from '../api/activity/activity.service.js';
import { AdminGuard } from '../api/admin.guard.js';
import { AlertsController } from '../api/alerts/alerts.controller.js';
import { AppsController } from '../api/apps/apps.controller.js';
import { AppsService } from '../api/apps/apps.service.js';
import { BindingsController } from '../api/bindings/bindings.controller.js';
import { BulkController } from '../api/bulk/bulk.controller.js';
import { BulkService } from '../api/bulk/bulk.service.js';
import { NodeImportService } from '../api/bulk/node-import.service.js';
import { ConversationsController } from '../api/chat/conversations.controller.js';
import { OpenAiController } from '../api/chat/openai.controller.js';
import { ProviderController } from '../api/chat/provider.controller.js';
import { ConfigFileController } from '../api/config-file/config-file.controller.js';
import { ConfigImportService } from '../api/config-file/config-import.service.js';
import { ContentController } from '../api/content/content.controller.js';
import { DemoController } from '../api/demo/demo.controller.js';
import { Demo } from '../api/demo/demo.js';
import { DiagnosisController } from '../api/diagnosis/diagnosis.controller.js';
import { EventsGateway } from '../api/events/events.gateway.js';
import { HealthController } from '../api/health/health.controller.js';
import { McpController } from '../api/mcp/mcp.controller.js';
import { NodesController } from '../api/nodes/nodes.controller.js';
import { NodesService } from '../api/nodes/nodes.service.js';
import { PreferencesController } from '../api/preferences/preferences.controller.js';
import { ProblemFilter, validationPipe } from '../api/problem.filter.js';
import { ServiceWriter } from '../api/services/service-writer.js';
import { ServicesController } from '../api/services/services.controller.js';
import { ServicesService } from '../api/services/services.service.js';
import { SignInController } from '../api/services/sign-in.controller.js';
import { ToolsController } from '../api/tools/tools.controller.js';
import { Admin } from '../auth/admin.js';
import { Authenticator } from '../auth/authenticator.js';
import { Tokens } from '../auth/tokens.js';
import { Calls } from '../calls/calls.js';
import { Content } from '../calls/content.js';
import { McpMethods } from '../calls/mcp-methods.js';
import { Router } from '../calls/router.js';
import { Playground } from '../chat/playground.js';
import { ToolLoop } from '../chat/tool-loop.js';
import { ConfigEditor } from '../config-files/config-editor.js';
import { ConfigFiles } from '../config-files/config-files.js';
import { Database, type Storage } from '../database/database.js';
import { Sealer } from '../database/sealer.js';
import { McpHosts } from '../mcp-http/mcp-hosts.js';
import { Alerts } from '../monitoring/alerts.js';
import { Metrics } from '../monitoring/metrics.js';
import { EndpointMethods } from '../sessions/endpoint-methods.js';
import { McpSessionManager } from '../sessions/mcp-session-manager.js';
import { Settings } from '../settings/settings.js';
import { ActivityReader } from '../store/activity/activity-reader.js';
import { CallLog } from '../store/activity/call-log.js';
import { Retention } from '../store/activity/retention.js';
import { BindingStore } from '../store/binding-store.js';
import { ChangeBus } from '../store/change-bus.js';
import { ConversationStore } from '../store/conversation-store.js';
import { GrantStore } from '../store/grant-store.js';
import { NodeStore } from '../store/node-store.js';
import { PreferenceStore } from '../store/preference-store.js';
import { PropertyStore } from '../store/property-store.js';
import { Registry } from '../store/registry.js';
import { Leases } from '../store/replicas/leases.js';
import { Ownership } from '../store/replicas/ownership.js';
import { Peers } from '../store/replicas/peers.js';
import { SoleOwner } from '../store/replicas/sole-owner.js';
import { Turns } from '../store/replicas/turns.js';
import { ServiceStore } from '../store/service-store.js';
import { Snapshots } from '../store/snapshots.js';
import { StatusStore } from '../store/status-store.js';
import { Toolsets } from '../toolset/toolsets.js';
import { SignIn } from '../upstream/oauth/sign-in.js';
import { Upstream } from '../upstream/upstream.js';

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
    SignInController,
    DemoController,
  ],
  providers: [
    { provide: APP_GUARD, useClass: AdminGuard },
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
    Playground,
    ToolLoop,
    McpSessionManager,
    EndpointMethods,
    Alerts,
    Metrics,
    ConfigEditor,
    ConfigFiles,
    Admin,
    Authenticator,
    Tokens,
    Calls,
    SignIn,
    McpMethods,
    Content,
    Router,
    Upstream,
    Toolsets,
    NodeStore,
    ServiceStore,
    BindingStore,
    GrantStore,
    StatusStore,
    CallLog,
    Retention,
    ActivityReader,
    Peers,
    Turns,
    ConversationStore,
    PreferenceStore,
    PropertyStore,
    Snapshots,
    Registry,
    ChangeBus,
  ],
})
export class GatewayModule {
  static with(settings: Settings, { database, sealer }: Storage, demo?: Demo): DynamicModule {
    return {
      module: GatewayModule,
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
