import type { CallRecord } from '../../engine/state/call-record.js';
import type { BindingRecord, NodeRecord, ServiceRecord } from '../../engine/state/records.js';
import type { NodeStatus } from '../../engine/state/status-store.js';
import type { Toolset } from '../../engine/toolset/entries.js';
import type { Fault } from '../../platform/errors/problem.js';

/** All that a diagnosis knows. */
export interface Evidence {
  node: NodeRecord;
  status: NodeStatus;
  /** Each with why its service is down for this node, if it is, and whether the asker sees its settings. */
  bound: { binding: BindingRecord; service: ServiceRecord; cause: Fault | null; isOwn: boolean }[];
  /** The names of the services that it binds, and that are not shared with its owner. */
  unshared: string[];
  isProfileUnshared: boolean;
  toolset: Toolset;
  /** From its endpoint, if one came lately. */
  lastCall?: Pick<CallRecord, 'tool' | 'outcome' | 'cause'>;
  failedSelects: Pick<CallRecord, 'serviceId' | 'tool' | 'cause'>[];
  tokenBudget: number;
  isInContainer: boolean;
  now: number;
}
