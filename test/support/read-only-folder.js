// Preloaded into a gateway or a command, which can then create no file in READ_ONLY_FOLDER. Permissions would not stop root.
import fs from 'node:fs';

const { open } = fs;
fs.open = (path, flags, ...rest) =>
  String(path).startsWith(process.env.READ_ONLY_FOLDER) && flags === 'w'
    ? rest.at(-1)(Object.assign(new Error('EACCES: permission denied'), { code: 'EACCES' }))
    : open(path, flags, ...rest);
