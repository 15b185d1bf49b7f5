import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { messageOf, Problem } from '../../platform/errors/problem.js';
import { type Redact, redactDeep } from '../../platform/secrets/redaction.js';

/**
 * How far a request got that gave no result.
 * - `unsent`: the service did not take it, so sending it again cannot run a tool twice.
 * - `refused`: the service answered with an error.
 * - `abandoned`: we stopped waiting. It may have run.
 * - `broken`: the exchange broke. It may have run, and the connection is suspect.
 */
export type Delivery = 'unsent' | 'refused' | 'abandoned' | 'broken';

export class ServiceFailure extends Error {
  constructor(
    readonly problem: Problem,
    readonly delivery: Delivery,
  ) {
    super(problem.message);
  }

  redacted(redact: Redact): ServiceFailure {
    return new ServiceFailure(
      new Problem(this.problem.code, redactDeep(this.problem.params, redact)),
      this.delivery,
    );
  }
}

/** Explains whatever the SDK threw. No secret is left in the result. */
export function explain(
  error: unknown,
  context: { redact: Redact; timeoutMs: number; hadSession?: boolean },
): ServiceFailure {
  // Redacted before a problem clips the text, which could otherwise leave half a key behind.
  const reason = context.redact(messageOf(error));

  if (error instanceof Problem) return new ServiceFailure(error, 'refused').redacted(context.redact);
  if (error instanceof ServiceFailure) return error.redacted(context.redact);
  if (error instanceof ProtocolError) {
    if (error.data instanceof ServiceFailure) return explain(error.data, context);
    return new ServiceFailure(new Problem('service_error', { reason, rpcCode: error.code }), 'refused');
  }
  if (error instanceof SdkHttpError) {
    const body = typeof error.data.text === 'string' ? context.redact(error.data.text) : '';
    return explainStatus(
      error.status,
      /^\s*(<|$)/.test(body) ? (error.statusText ?? '') : body,
      context.hadSession,
    );
  }
  if (error instanceof Error && error.cause instanceof Error) return explain(error.cause, context);
  if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout) {
    return new ServiceFailure(
      new Problem('service_timeout', { seconds: context.timeoutMs / 1000 }),
      'abandoned',
    );
  }
  if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed) return brokeOff();
  // A parser's message quotes a fragment of the input, and a fragment of a key cannot be recognised.
  const isUnreadable = error instanceof Error && ['SyntaxError', 'ZodError'].includes(error.name);
  return new ServiceFailure(
    new Problem('service_not_mcp', { reason: isUnreadable ? 'not JSON-RPC' : reason }),
    'broken',
  );
}

function explainStatus(status: number, text: string, hadSession = false): ServiceFailure {
  const problem =
    status === 401 || status === 403
      ? new Problem('service_rejected', { status })
      : new Problem('service_http_error', { status, reason: text.slice(0, 200) || 'no details' });
  // Services say any of these three when they have forgotten a session.
  if (status === 401 || (hadSession && (status === 400 || status === 404)))
    return new ServiceFailure(problem, 'unsent');
  return new ServiceFailure(problem, status >= 500 ? 'broken' : 'refused');
}

export const brokeOff = (): ServiceFailure => new ServiceFailure(new Problem('service_broke_off'), 'broken');

export function throwCause(error: unknown): never {
  throw error instanceof ServiceFailure ? error.problem : error;
}
