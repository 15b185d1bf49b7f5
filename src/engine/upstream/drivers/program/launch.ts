import { existsSync } from 'node:fs';
import { sharedEnvironment } from '../../../../platform/settings/env-file.js';

export interface ProgramConfig {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  envFile?: string;
  cwd?: string;
}

export const environmentOf = ({ env, envFile }: ProgramConfig): Record<string, string> => ({
  ...sharedEnvironment(envFile),
  PYTHONUTF8: '1',
  ...env,
});

/** The program and arguments that a config means on this system, since configs travel between systems. */
export function commandLine(
  { command, args }: Pick<ProgramConfig, 'command' | 'args'>,
  platform = process.platform,
): [string, ...string[]] {
  // Some people write the whole line as the command.
  const isWholeLine = args.length === 0 && /^[\w.-]+\s/.test(command) && !existsSync(command);
  const words = isWholeLine
    ? (command.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, '$1'))
    : [command, ...args];
  const [program = command, ...rest] =
    platform !== 'win32' && /^cmd(\.exe)? \/c /i.test(words.join(' ')) ? words.slice(2) : words;
  return [platform === 'win32' ? program : program.replace(/\.cmd$/i, ''), ...rest];
}
