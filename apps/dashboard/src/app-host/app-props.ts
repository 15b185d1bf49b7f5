import type { Schemas } from '../api/client';

export interface AppOrigin {
  name: string;
  serviceId: string;
  appUri?: string;
  isReadOnly?: boolean;
}

export interface AppProps {
  nodeId: string;
  app: AppOrigin;
  /** The list that the tool's name is from. */
  format?: 'openai';
  /** Whether the result is from an earlier visit. */
  isOld?: boolean;
  input: Record<string, unknown>;
  /** Whether the model is still writing the input. */
  isPartial?: boolean;
  /** Whether the call ended without a result. */
  isCancelled?: boolean;
  result?: Schemas['CallResult'];
  onContext: (text: string) => void;
}
