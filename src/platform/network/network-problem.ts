import { codeOf, messageOf, Problem } from '../errors/problem.js';

/** Explains an error of a connection to this host. */
export function networkProblem(error: unknown, host: string): Problem {
  if (error instanceof Problem) return error;
  const code = codeOf(error);
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return new Problem('host_not_found', { host });
  if (code === 'ECONNREFUSED') return new Problem('connection_refused', { host });
  if (code === 'ETIMEDOUT') return new Problem('connect_timeout', { host });
  if (/^(EPROTO|ERR_SSL_|ERR_TLS_)/.test(code)) return new Problem('tls_failed', { host, reason: code });
  return new Problem('network_failed', { host, reason: code || messageOf(error) });
}
