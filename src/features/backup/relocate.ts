// Lets the services of a config file move to a machine that has neither that file nor its `.env`.
import { existsSync } from 'node:fs';
import type { JsonObject } from '../../contracts/json.js';
import type { Definition } from '../../engine/state/records.js';
import { driverOf } from '../../engine/upstream/driver.js';
import { withGuessedSecrets } from '../../engine/upstream/marks.js';
import type { Backup } from '../../platform/database/backup-file.js';
import { type Configuration, propertyIn, rowsOf } from '../../platform/database/configuration.js';
import type { Sealer } from '../../platform/secrets/sealer.js';
import { readEnvFile, withoutOurs } from '../../platform/settings/env-file.js';
import type { Settings } from '../../platform/settings/settings.js';
import { defaultConfigPath, readState } from '../config-files/config-file.js';

/** The properties that remember a file of this machine. */
export const FILE_PROPERTIES = ['config-file', 'script', 'script-env-file', 'python-environment'];

export const definitionIn = (row: JsonObject, sealer: Sealer): Definition =>
  sealer.openJson(row.definition as string) as Definition;

export function envFilesOf(configuration: Configuration, sealer: Sealer): Backup['envFiles'] {
  const paths = rowsOf(configuration, 'services').flatMap((row) => {
    const definition = definitionIn(row, sealer);
    return driverOf(definition).localFiles?.envFileOf(definition) ?? [];
  });
  return Object.fromEntries(paths.map((path) => [path, withoutOurs(readEnvFile(path))]));
}

/** Services that this machine's file does not name go into the database. A file that names them later takes them back. */
export async function relocate(
  { configuration, envFiles, sealer }: Backup,
  { configFile, home }: Settings,
): Promise<Configuration> {
  const formerFile = propertyIn(configuration, 'config-file');
  const { config } = await readState(configFile ?? formerFile ?? defaultConfigPath(home));
  const listed = new Set<unknown>(config?.addresses.map((address) => sealer.hash(address)));
  const stayingNames = new Set(
    [
      ...(config?.entries ?? []),
      ...rowsOf(configuration, 'services').filter(
        ({ source, missingSince }) => source === 'database' || missingSince,
      ),
    ].map(({ name }) => name),
  );
  const isLeftBehind = ({ key, value }: JsonObject): boolean =>
    FILE_PROPERTIES.includes(key as string) && !existsSync(value as string);

  const services = rowsOf(configuration, 'services').map((row) => ({
    ...row,
    definition: sealer.sealJson(withoutLostFiles(definitionIn(row, sealer), envFiles, formerFile)),
    source: row.source === 'file' && !stayingNames.has(row.name) ? 'database' : row.source,
  }));
  return {
    ...configuration,
    tables: {
      ...configuration.tables,
      services,
      // An address that this machine's file lacks would count as removed from it, which disables its node.
      declared_addresses: rowsOf(configuration, 'declared_addresses').filter(
        ({ source, addressHash }) => source !== 'file' || listed.has(addressHash),
      ),
      properties: rowsOf(configuration, 'properties').filter((row) => !isLeftBehind(row)),
    },
  };
}

function withoutLostFiles(
  definition: Definition,
  envFiles: Backup['envFiles'],
  configFile?: string,
): Definition {
  const { localFiles } = driverOf(definition);
  // An older backup may hold the gateway's own variables among them.
  const variables = withoutOurs(envFiles[localFiles?.envFileOf(definition) ?? ''] ?? {});
  // A lost file's variables become the definition's own, and need their marks.
  return withGuessedSecrets({ ...definition, ...localFiles?.relocate(definition, variables, configFile) });
}
