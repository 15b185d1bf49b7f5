// Preloaded into a gateway and its threads. While the file named by FULL_DISK exists, the disk acts as if it were full.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const isFull = () => fs.existsSync(process.env.FULL_DISK);
const { writeSync, statfsSync } = fs;

fs.writeSync = (descriptor, ...rest) => {
  if (descriptor > 2 && isFull())
    throw Object.assign(new Error('No space left on device'), { code: 'ENOSPC' });
  return writeSync(descriptor, ...rest);
};
fs.statfsSync = (path) => Object.assign(statfsSync(path), isFull() && { bavail: 0 });
syncBuiltinESMExports();
