import { readdirSync, readFileSync } from 'node:fs';

/** The text of each hand-written file of the gateway and the dashboard, by its path from the root. */
export function readSources() {
  const paths = ['src', 'apps/dashboard/src']
    .flatMap((root) =>
      readdirSync(root, { recursive: true, encoding: 'utf8' }).map((name) => `${root}/${name}`),
    )
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => /\.tsx?$/.test(path) && !path.includes('/generated/'));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')]));
}
