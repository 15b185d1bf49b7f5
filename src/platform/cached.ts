import { memoize } from 'es-toolkit/function';

/** Computes once for each object, and forgets it with the object. For those that never change, such as records. */
export const cached = <Key extends object, Value>(compute: (key: Key) => Value): ((key: Key) => Value) =>
  memoize(compute, { cache: new WeakMap() as Map<Key, Value> });
