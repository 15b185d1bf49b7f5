import { Global, Module } from '@nestjs/common';
import { BUILT_INS } from './calls/built-ins/index.js';
import { Calls } from './calls/calls.js';
import { Content } from './calls/content.js';
import { DeviceLists } from './calls/home/device-lists.js';
import { InFlight } from './calls/in-flight.js';
import { McpMethods } from './calls/mcp-methods.js';
import { Preparer } from './calls/prepare.js';
import { Questions } from './calls/questions/questions.js';
import { Approvals } from './calls/rules/approvals.js';
import { CallCounts } from './calls/rules/call-counts.js';
import { Confirmations } from './calls/rules/confirmations.js';
import { Gate } from './calls/rules/gate.js';
import { WaitingLines } from './calls/waiting-lines.js';
import { Troubles } from './diagnosis/troubles.js';
import { ApprovalStore } from './state/approval-store.js';
import { EventBus } from './state/event-bus.js';
import { MessageStore } from './state/message-store.js';
import { OwnAddress } from './state/own-address.js';
import { OwnerStore } from './state/owner-store.js';
import { PreferenceStore } from './state/preference-store.js';
import { PropertyStore } from './state/property-store.js';
import { Registry } from './state/registry.js';
import { StatusStore } from './state/status-store.js';
import { StorageCap } from './state/storage-cap.js';
import { BUILT_IN_TOOLS, Toolsets } from './toolset/toolsets.js';
import { GrantStore } from './upstream/http/oauth/grant-store.js';
import { ServiceStore } from './upstream/service-store.js';
import { Upstream } from './upstream/upstream.js';

const shared = [
  Calls,
  Content,
  InFlight,
  McpMethods,
  Questions,
  Upstream,
  GrantStore,
  Toolsets,
  Troubles,
  Registry,
  ApprovalStore,
  MessageStore,
  WaitingLines,
  StatusStore,
  OwnAddress,
  OwnerStore,
  PreferenceStore,
  PropertyStore,
  EventBus,
];

/** Global, since every front and nearly every feature uses it. */
@Global()
@Module({
  providers: [
    ...shared,
    Preparer,
    Gate,
    Approvals,
    CallCounts,
    Confirmations,
    DeviceLists,
    ServiceStore,
    StorageCap,
    { provide: BUILT_IN_TOOLS, useValue: BUILT_INS },
  ],
  exports: shared,
})
export class EngineModule {}
