// Runs PGlite off the event loop. Each port that arrives is a connection that speaks the Postgres wire protocol.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';

const TERMINATE = 'X'.charCodeAt(0);

const postgres = await PGlite.create({
  dataDir: workerData as string,
  startParams: [
    ...PGlite.defaultStartParams,
    '-c',
    'timezone=UTC',
    '-c',
    'shared_buffers=2MB',
    '-c',
    'max_wal_size=64MB',
    '-c',
    'min_wal_size=32MB',
  ],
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
