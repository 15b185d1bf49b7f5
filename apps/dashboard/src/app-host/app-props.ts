import type { Schemas } from '../api/client';

export interface AppOrigin {
  serviceId: string;
  appUri?: string;
}

export interface AppProps {
  nodeId: string;
  app: AppOrigin;
  input: Record<string, unknown>;
  /** Whether the model is still writing the input. */
  isPartial?: boolean;
  /** Whether the call ended without a result. */
  isCancelled?: boolean;
  result?: Schemas['CallResult'];
  onContext: (text: string) => void;
}
