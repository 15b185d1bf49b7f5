// Checks that every library which the build ships is a production dependency, since an audit may skip all others.
import { readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

/**
 * @param notices the texts of the licence files that the bundlers wrote
 * @param packages those of package-lock.json
 */
export function faultsIn(notices, packages) {
  const headings = notices.flatMap((text) => [...text.matchAll(/^(?:==|##) (\S+) (?:- )?(\d\S*) \(/gm)]);
  const shipped = new Set(headings.map(([, name, version]) => `${name}@${version}`));
  const declared = Object.entries(packages)
    .filter(([, { dev, devOptional }]) => !dev && !devOptional)
    .map(([path, { name = path.split('node_modules/').at(-1), version }]) => `${name}@${version}`);
  return [
    ...[...shipped]
      .filter((library) => !declared.includes(library))
      .map(
        (library) =>
          `${library} is bundled: list it under "dependencies" of its workspace, such as apps/gateway.`,
      ),
    ...Object.keys(packages['apps/gateway'].dependencies)
      .filter((library) => !headings.some(([, name]) => name === library))
      .map((library) => `${library} is not bundled: remove it from apps/gateway/package.json.`),
  ];
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const notices = ['dist', 'apps/dashboard/dist', 'examples/contacts/dist'].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /licenses\./i.test(name))
      .map((name) => readFileSync(`${folder}/${name}`, 'utf8')),
  );
  const faults = faultsIn(notices, JSON.parse(readFileSync('package-lock.json', 'utf8')).packages);
  for (const fault of faults) console.error(fault);
  process.exitCode = faults.length ? 1 : 0;
}
