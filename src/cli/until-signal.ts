import pTimeout from 'p-timeout';
import { log, logError } from '../platform/logging/log.js';
import { limits } from '../platform/settings/limits.js';

/** Keeps running until asked to stop, then stops in order. A second signal stops at once. */
export function runUntilSignal(stop: () => Promise<void>): void {
  let isStopping = false;
  const onSignal = (): void => {
    if (isStopping) process.exit(1);
    isStopping = true;
    log.info('Stopping: calls in flight may finish first');
    // A database that neither answers nor refuses must not keep us alive.
    pTimeout(stop(), { milliseconds: 2 * limits.graceMs }).then(
      () => process.exit(0),
      (error) => {
        logError('Stopping', error);
        process.exit(1);
      },
    );
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal).on('SIGHUP', onSignal);
  // One stray error must not take every speaker offline. Node reports an unhandled rejection as one too.
  process.on('uncaughtException', (error) => logError('A background task', error));
}
