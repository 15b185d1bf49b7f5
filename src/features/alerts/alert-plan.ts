/** A node or a service that is meant to work. */
export interface Subject {
  kind: 'node' | 'service';
  id: string;
  name: string;
  isDown: boolean;
  /** When it went down or came back, on the monotonic clock. */
  since: number;
  cause?: string;
}

export interface Alert {
  down: Subject[];
  recovered: Subject[];
}

/** Nodes that lost one network find their way back over about a minute. */
const MAX_GATHER_MS = 90_000;

/**
 * Decides what to send now, given the ids that were already reported as down. Those that fail or recover at about
 * the same time go into one message.
 */
export function planAlert(subjects: Subject[], alerted: Set<string>, afterMs: number, now: number): Alert {
  const unalerted = subjects.filter(({ id, isDown }) => isDown && !alerted.has(id));
  const isDue = unalerted.some(({ since }) => now - since >= afterMs);

  const back = subjects.filter(({ id, isDown }) => !isDown && alerted.has(id));
  const areAllBack = !subjects.some(({ id, isDown }) => isDown && alerted.has(id));
  const hasGathered = back.some(({ since }) => now - since >= Math.min(afterMs, MAX_GATHER_MS));

  return {
    down: isDue ? unalerted.filter(({ since }) => now - since >= afterMs / 2) : [],
    recovered: areAllBack || hasGathered ? back : [],
  };
}
