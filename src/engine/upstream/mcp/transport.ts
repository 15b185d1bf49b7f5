import type { Transport } from '@modelcontextprotocol/client';
import { Problem } from '../../../platform/errors/problem.js';
import type { Redact } from '../../../platform/secrets/redaction.js';

/** The SDK's transport, with the further facts that some of ours can give. */
export interface McpTransport extends Transport {
  /** Why it ended, unless we ended it. */
  readonly endedBecause?: Problem;
  /** Set if it has a session, though no `sessionId`. */
  readonly hasImplicitSession?: boolean;
  /** A better cause than a time-out for a handshake that got no answer. */
  explainSilence?(): Problem;
  terminateSession?(): Promise<void>;
}

/** One way to reach a service: a transport, and how the protocol's version is chosen on it. */
export interface TransportCandidate {
  /** Whether to ask for the 2026-07-28 protocol before falling back to the 2025 handshake. */
  probes: boolean;
  createTransport(redact: Redact): McpTransport;
}
