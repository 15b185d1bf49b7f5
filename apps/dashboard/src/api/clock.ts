/** A Date header counts whole seconds, and takes a while to arrive. */
const TOLERANCE_MS = 2000;

let offsetMs = 0;

/** The gateway's time, which all times on the page are in. This browser's own clock may be wrong. */
export const now = (): number => Date.now() + offsetMs;

export function setClock(dateHeader: string | null): void {
  const difference = Date.parse(dateHeader ?? '') + 500 - now();
  if (Math.abs(difference) > TOLERANCE_MS) offsetMs += difference;
}
