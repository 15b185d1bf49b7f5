// Reads a call of the log, so that it can be made again.
import type { Schemas } from '../../api/client';
import type { Origin } from '../../api/node-queries';
import { isRecord, parseJson } from '../../parts/json';
import { MASK } from '../../parts/secret-input';

type Call = Schemas['Call'];

export interface LoggedArguments {
  arguments: Record<string, unknown>;
  /** Whether the log lacks some of them. */
  isIncomplete: boolean;
}

/** The called tool, if the node still offers it. Chat and Apps may know it by another name. */
export function originOf(
  { tool, serviceId, front }: Call,
  own: Origin[],
  inChat: Origin[],
): Origin | undefined {
  const isOfService = (origin: Origin): boolean => origin.serviceId === serviceId;
  const called = (front === 'chat' ? [...inChat, ...own] : [...own, ...inChat])
    .filter(isOfService)
    .find(({ name }) => name === tool);
  const original = front === 'app' ? tool : called?.originalName;
  return own.filter(isOfService).find(({ originalName, leftOut }) => originalName === original && !leftOut);
}

/** Leaves out the arguments that the log has masked. If the log clipped them, they are not JSON, and all are left out. */
export function argumentsOf(call: Call): LoggedArguments {
  const logged = parseJson(call.arguments ?? '');
  if (!isRecord(logged)) return { arguments: {}, isIncomplete: true };
  const whole = Object.entries(logged).filter(([, value]) => !JSON.stringify(value).includes(MASK));
  return { arguments: Object.fromEntries(whole), isIncomplete: whole.length < Object.keys(logged).length };
}
