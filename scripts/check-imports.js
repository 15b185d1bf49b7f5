// Holds the shape of src/: a folder imports only from those below it in this list.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

const layers = ['cli', 'app', 'features', 'fronts', 'engine', 'platform', 'contracts', 'simulator'];

const layerOf = (path) => layers.indexOf(path.split(sep)[0]);
const faults = [];

for (const file of readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((path) =>
  path.endsWith('.ts'),
)) {
  const source = readFileSync(join('src', file), 'utf8');
  if (layerOf(file) < 0) faults.push(`${file} is in a folder that is not listed`);
  if (source.includes('forwardRef')) faults.push(`${file} uses forwardRef`);
  for (const [, target] of source.matchAll(/(?:from|import)\s*\(?'(\.[^']+)'/g)) {
    if (layerOf(join(dirname(file), target)) < layerOf(file))
      faults.push(`${file} imports upwards: ${target}`);
  }
}

for (const fault of faults) console.error(`src/${fault}`);
process.exit(faults.length ? 1 : 0);
