import { codeOf, messageOf, Problem } from './problem.js';

const TLS_HANDSHAKE =
  /CERT|^UNABLE_TO_|^ERR_(SSL|TLS)_.*(HANDSHAKE|VERSION|PROTOCOL|PACKET_LENGTH|UNRECOGNIZED_NAME)/;

/** Explains an error that arose before a connection stood, or returns nothing for any other error. */
export function connectProblem(error: unknown, host: string): Problem | undefined {
  const code = codeOf(error);
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return new Problem('host_not_found', { host });
  if (code === 'ECONNREFUSED') return new Problem('connection_refused', { host });
  if (code === 'UND_ERR_CONNECT_TIMEOUT') return new Problem('connect_timeout', { host });
  if (TLS_HANDSHAKE.test(code)) return new Problem('tls_failed', { host, reason: code });
  const isConnecting =
    error instanceof AggregateError ||
    (error instanceof Error && 'syscall' in error && error.syscall === 'connect');
  if (!isConnecting) return undefined;
  return code === 'ETIMEDOUT' ? new Problem('connect_timeout', { host }) : networkProblem(error, host);
}

export const networkProblem = (error: unknown, host: string): Problem =>
  new Problem('network_failed', { host, reason: codeOf(error) || messageOf(error) });
