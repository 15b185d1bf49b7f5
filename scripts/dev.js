// Runs the gateway unbundled, and restarts it whenever the compiler has written a change.
import { spawn, spawnSync } from 'node:child_process';

const TSC = 'node_modules/typescript/bin/tsc';
const options = { stdio: 'inherit' };

spawnSync(process.execPath, [TSC], options);
const children = [
  [TSC, '--watch', '--preserveWatchOutput'],
  ['--watch', '--watch-preserve-output', 'build/cli/main.js', 'start', ...process.argv.slice(2)],
].map((args) => spawn(process.execPath, args, options));
process.on('SIGTERM', () => children.forEach((child) => child.kill()));
