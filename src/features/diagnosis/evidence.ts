import type { CallRecord } from '../../engine/state/call-record.js';
import type { BindingRecord, NodeRecord, ServiceRecord } from '../../engine/state/records.js';
import type { NodeStatus } from '../../engine/state/status-store.js';
import type { Toolset } from '../../engine/toolset/entries.js';

/** All that a diagnosis knows. */
export interface Evidence {
  node: NodeRecord;
  status: NodeStatus;
  bound: { binding: BindingRecord; service: ServiceRecord }[];
  toolset: Toolset;
  /** From its endpoint, if one came lately. */
  lastCall?: Pick<CallRecord, 'tool' | 'outcome' | 'cause'>;
  failedSelects: Pick<CallRecord, 'serviceId' | 'tool' | 'cause'>[];
  tokenBudget: number;
  isInContainer: boolean;
  now: number;
}
