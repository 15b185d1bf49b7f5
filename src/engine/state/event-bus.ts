import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { CallRecord } from './call-record.js';

/** News that travels up from the store. When an event fires, memory already holds the new state. */
@Injectable()
export class EventBus extends EventEmitter<{
  /** These nodes, or their bindings, were created, changed or deleted. */
  nodes: [ids: string[]];
  /** These services were created, changed, synced or deleted. */
  services: [ids: string[]];
  /** The sessions of these nodes saw something. */
  statuses: [nodeIds: string[]];
  /** A node that had been connected before is connected again. */
  reconnect: [];
  /** The history of connections has grown. */
  history: [];
  /** A call has ended. */
  call: [record: CallRecord];
  /** This many call records were stored. */
  logged: [count: number];
  /** The config file was read again. */
  config: [];
  preferences: [];
  /** A login or a key was revoked. */
  access: [];
  /** This process wrote something that a backup holds. */
  stored: [];
}> {}
