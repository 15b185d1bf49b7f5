import { createContext, Script } from 'node:vm';
import { once } from 'es-toolkit/function';

const runner = once(() => ({ script: new Script('work()'), context: createContext({}) }));

/**
 * Runs synchronous work whose time depends on outside input, and which would hold up every node.
 * @throws an error for which `isTimeUp` holds, or the work's own
 */
export function withTimeLimit<T>(timeout: number, work: () => T): T {
  const { script, context } = runner();
  context.work = work;
  try {
    return script.runInContext(context, { timeout }) as T;
  } finally {
    context.work = undefined;
  }
}

export const isTimeUp = (error: unknown): boolean =>
  (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
