// Runs PGlite off the event loop. Each port that arrives is a connection that speaks the Postgres wire protocol.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { SyncingFS } from './syncing-fs.js';

const TERMINATE = 'X'.charCodeAt(0);

const SETTINGS = [
  'timezone=UTC',
  'shared_buffers=2MB',
  'max_wal_size=64MB',
  'min_wal_size=32MB',
  // Emscripten's fdatasync, the default, does nothing.
  'wal_sync_method=fsync',
];

const folder = workerData as string;
// Postgres makes these anew, but refuses to start if it finds one cut short. The home's lock keeps other processes out.
for (const name of ['postmaster.pid', 'pg_logical/replorigin_checkpoint'])
  rmSync(join(folder, name), { force: true });

let fatalError: string | undefined;
const postgres = await PGlite.create({
  fs: new SyncingFS(folder),
  startParams: [
    // -F turns syncing off.
    ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ],
  onStderr(line) {
    fatalError ??= /(?:FATAL|PANIC): +(.+)/.exec(line)?.[1];
    return false;
  },
}).catch((error: unknown) => {
  // PGlite's own error only says that Postgres did not start.
  throw fatalError ? new Error(fatalError) : error;
});

// There is one backend, so requests run one at a time. A rejection ends the thread, which the main thread starts again.
let queue = Promise.resolve();
function enqueue(work: () => Promise<void>): void {
  queue = queue.then(work);
}

function serve(connection: MessagePort): void {
  enqueue(async () => {
    if (postgres.isInTransaction()) await postgres.exec('ROLLBACK');
  });
  connection.on('message', (request: Uint8Array) =>
    enqueue(async () => {
      // Passing Terminate on would end the only backend.
      if (request[0] === TERMINATE) return connection.close();
      const chunks: Buffer[] = [];
      await postgres.execProtocolRawStream(request, {
        onRawData: (chunk) => void chunks.push(Buffer.from(chunk)),
      });
      if (chunks.length) connection.postMessage(new Uint8Array(Buffer.concat(chunks)));
    }),
  );
}

parentPort?.on('message', (message: MessagePort | 'close') => {
  if (message === 'close') enqueue(() => postgres.close().then(() => process.exit(0)));
  else serve(message);
});
parentPort?.postMessage('ready');
