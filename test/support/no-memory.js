// Preloaded into a gateway and its threads. The database's thread then gets no memory, as on a full board.
import { isMainThread } from 'node:worker_threads';

if (!isMainThread)
  WebAssembly.Memory = function Memory() {
    throw new RangeError('WebAssembly.Memory(): could not allocate memory');
  };
