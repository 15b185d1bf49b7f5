// The folder and the `.env` file of a program, in a config file and in a backup.
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { expandHome } from '../../../../platform/settings/home-path.js';
import type { Driver } from '../../driver.js';
import type { ProgramConfig } from './launch.js';

export const localFiles: Driver<ProgramConfig>['localFiles'] = {
  fields: ['cwd'],
  trustFields: ['envFile', 'inheritsEnv'],
  fromFile({ cwd = '', envFile }, { path, inheritsEnv }) {
    const besideFile = (name: string): string => resolve(dirname(path), expandHome(name));
    const name = envFile ?? (inheritsEnv ? '.env' : undefined);
    return { cwd: besideFile(cwd), envFile: name && besideFile(name), inheritsEnv: inheritsEnv || undefined };
  },
  // A program in a file inherits the owner's variables unless its entry says otherwise.
  toFile: ({ inheritsEnv }) => ({ inheritsEnv: inheritsEnv ? undefined : false }),
  envFileOf: ({ envFile }) => envFile,
  relocate: (config, variables, configFile) =>
    withoutLostFolder(withoutLostEnvFile(config, variables), configFile),
};

function withoutLostEnvFile(config: ProgramConfig, variables: Record<string, string>): ProgramConfig {
  const { envFile, cwd, env } = config;
  if (!envFile) return config;
  const hasFolder = existsSync(dirname(envFile));
  if (hasFolder && (existsSync(envFile) || Object.keys(variables).length === 0)) return config;
  return {
    ...config,
    env: { ...variables, ...env },
    envFile: undefined,
    cwd: !hasFolder && cwd === dirname(envFile) ? undefined : cwd,
  };
}

/** The config file's folder is only a default, so a program can do without it when it is gone. */
function withoutLostFolder(config: ProgramConfig, configFile?: string): ProgramConfig {
  const { cwd = '' } = config;
  const isDefault = configFile ? cwd === dirname(configFile) : basename(cwd) === '.agents';
  return isDefault && !existsSync(cwd) ? { ...config, cwd: undefined } : config;
}
