import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder } from './basics.js';

/** A copy of the built package for a test to alter. Run it by giving its root as `TEST_PACKAGE`. */
export function copyPackage() {
  const root = scratchFolder();
  for (const name of ['package.json', 'bin', 'dist', 'prisma', '.agents'])
    cpSync(name, join(root, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
  return root;
}
