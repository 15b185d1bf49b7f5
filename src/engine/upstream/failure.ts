import {
  INTERNAL_ERROR,
  type JSONRPCErrorResponse,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from '@modelcontextprotocol/client';
import { isRecord, parseJson, recordIn, textOf } from '../../contracts/json.js';
import { phrase } from '../../contracts/language.js';
import { messageOf, Problem } from '../../platform/errors/problem.js';
import { type Redact, redactDeep } from '../../platform/secrets/redaction.js';
import { isTooDeep } from '../../platform/settings/limits.js';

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

export type RpcError = JSONRPCErrorResponse['error'];

/** A service's own JSON-RPC error, which an MCP host gets as it is. */
export class ServiceError extends Problem {
  constructor(readonly rpcError: RpcError) {
    super('service_error', { reason: rpcError.message, rpcCode: rpcError.code });
  }
}

/** A JSON-RPC error from whatever a service wrote in its place. */
export function errorOf(error: unknown): RpcError {
  const { code, message, data } = recordIn(error);
  return {
    code: typeof code !== 'object' && Number.isSafeInteger(Number(code)) ? Number(code) : INTERNAL_ERROR,
    message: isTooDeep(message ?? error) ? '-' : textOf(message ?? error),
    data: data ?? undefined,
  };
}

export const rpcFailure = ({ code, message, data }: RpcError): ProtocolError =>
  new ProtocolError(code, message, data);

/** What a JSON body complains of: in a JSON-RPC error, or as web APIs do, of which some refuse a key with HTTP 200. */
export function complaintIn(text: string): RpcError | undefined {
  const body = parseJson(text);
  if (!isRecord(body) || isTooDeep(body)) return undefined;
  if (body.error) return errorOf(body.error);
  const hasCode = ['code', 'status', 'errcode', 'success'].some((key) => key in body);
  const said = body.message ?? body.msg ?? body.errmsg ?? body.info;
  return hasCode && said ? errorOf(textOf(said)) : undefined;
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
    const data: unknown = isTooDeep(error.data) ? undefined : redactDeep(error.data, context.redact);
    return new ServiceFailure(new ServiceError({ code: error.code, message: reason, data }), 'refused');
  }
  if (error instanceof SdkHttpError) {
    const body = typeof error.data.text === 'string' ? context.redact(error.data.text) : '';
    return new ServiceFailure(
      statusProblem(error, body),
      deliveryOf(error.status, context.hadSession && !mayBeToolError(body)),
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
    new Problem('service_unreadable', { reason: isUnreadable ? phrase('not JSON-RPC') : reason }),
    'broken',
  );
}

function statusProblem({ status, statusText }: SdkHttpError, body: string): Problem {
  const complaint = complaintIn(body);
  const rpcCode = complaint && body.includes('"jsonrpc"') ? { rpcCode: complaint.code } : undefined;
  const text = complaint && rpcCode ? complaint.message : /^\s*(<|$)/.test(body) ? statusText : body;
  const reason = text?.slice(0, 200) || phrase('no details');
  return new Problem(status === 401 || status === 403 ? 'service_rejected' : 'service_http_error', {
    status,
    reason,
    ...rpcCode,
  });
}

/** An error that has the request's id and does not mention a session may come from the tool, which has then run. */
function mayBeToolError(body: string): boolean {
  const answer = parseJson(body);
  return isRecord(answer) && typeof answer.id === 'number' && !/session|initiali[sz]/i.test(body);
}

function deliveryOf(status: number, hadSession = false): Delivery {
  // Services say any of these three when they have forgotten a session.
  if (status === 401 || (hadSession && (status === 400 || status === 404))) return 'unsent';
  return status >= 500 ? 'broken' : 'refused';
}

export const brokeOff = (): ServiceFailure => new ServiceFailure(new Problem('service_broke_off'), 'broken');

/**
 * Gives a problem as a caller is told it. A script's error and its remedy name files, and only its owner can act on them.
 * So it is with the last words of a script that did not start, while those said in a call may tell the caller what went wrong.
 */
export function toldToCaller({ problem, delivery }: ServiceFailure, isScript: boolean): Problem {
  const { code, params } = problem;
  if (code === 'module_not_installed' || code === 'module_not_found')
    return new Problem('script_lacks_module', { name: params.name ?? '' });
  const isBroken =
    /^script_(not_found|invalid|failed)$/.test(code) ||
    (isScript && delivery === 'unsent' && /^program_(exited|silent)$/.test(code));
  return isBroken ? new Problem('script_broken') : problem;
}

export function throwCause(error: unknown): never {
  throw error instanceof ServiceFailure ? error.problem : error;
}
