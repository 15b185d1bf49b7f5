// Preloaded into a gateway and its threads. It appends a line of JSON to the file DISK_LOG for each sync, and for each
// write of the embedded database, with the texts like "mark-1" in it.
import fs from 'node:fs';
import { open } from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const { writeSync, fstatSync } = fs;
const log = fs.openSync(process.env.DISK_LOG, 'a');
const note = (event) => writeSync(log, `${JSON.stringify(event)}\n`);

for (const name of ['fsync', 'fsyncSync', 'fdatasyncSync']) {
  const real = fs[name];
  fs[name] = (descriptor, ...rest) => (
    note({ synced: fstatSync(descriptor).ino }),
    real(descriptor, ...rest)
  );
}

const handle = await open(process.env.DISK_LOG);
const handles = Object.getPrototypeOf(handle);
await handle.close();
const { sync } = handles;
handles.sync = function () {
  note({ synced: fstatSync(this.fd).ino });
  return sync.call(this);
};

if (!isMainThread)
  fs.writeSync = (descriptor, buffer, offset, bytes, position) => {
    const text = Buffer.from(buffer.subarray(offset, offset + bytes)).toString('latin1');
    note({ written: fstatSync(descriptor).ino, bytes, marks: text.match(/mark-\d/g) });
    return writeSync(descriptor, buffer, offset, bytes, position);
  };
syncBuiltinESMExports();
