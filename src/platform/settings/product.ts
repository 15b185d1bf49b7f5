import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** Found by its name, since this code runs both from its own folder and from the bundle. */
const root = dirname(createRequire(import.meta.url).resolve('#package'));

/** The path of a file that ships with the package. */
export const packagePath = (path: string): string => join(root, path);

const { version } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string };

/** How we introduce ourselves to endpoints and services. */
export const product = { name: 'switchboard', version };
