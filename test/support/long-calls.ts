export const TELLS_OF_LONG_CALLS = { SWITCHBOARD_LOG_LEVEL: 'debug' };

/** Resolves when a gateway with `TELLS_OF_LONG_CALLS` has stored a call that is still running. */
export const untilStored = (gateway) =>
  gateway.child.printed(/Stored the calls that are still running/, 30_000);
