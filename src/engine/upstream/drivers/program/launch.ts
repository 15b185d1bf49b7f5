import { existsSync } from 'node:fs';
import { mapValues } from 'es-toolkit/object';
import { expandHome } from '../../../../platform/settings/home-path.js';
import { type Inheritance, inheritedBy } from './inherited.js';

/** Their arguments name paths on another machine. */
const REMOTE = /(^|[\\/])(ssh|wsl|kubectl|adb)(\.exe)?$/i;
const SHELL = /(^|[\\/])((ba|da|z|k|a|fi)?sh|cmd|powershell|pwsh)(\.exe)?$/i;

export interface ProgramConfig extends Inheritance {
  transport: 'stdio';
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
}

export const environmentOf = ({ env, ...config }: ProgramConfig): Record<string, string> => ({
  ...inheritedBy(config),
  PYTHONUTF8: '1',
  // Python would hold back what a script prints into a pipe.
  PYTHONUNBUFFERED: '1',
  // A lone ~ or one inside a value may be part of a password.
  ...mapValues(env, (value) => (value.startsWith('~/') ? expandHome(value) : value)),
});

const runsScript = (program: string, args: string[]): boolean =>
  SHELL.test(program) && args.some((arg) => /^(-[a-z]*c|-command|\/[ck])$/i.test(arg));

/** The program and arguments that a config means on this system, since configs travel between systems. */
export function commandLine(
  { command, args, env = {} }: Pick<ProgramConfig, 'command' | 'args'> & Partial<Pick<ProgramConfig, 'env'>>,
  platform = process.platform,
): [string, ...string[]] {
  // Some people write the whole line as the command.
  const isWholeLine =
    args.length === 0 && /^(~\/\S*|[\w.-]+)\s/.test(command) && !existsSync(expandHome(command));
  const words = isWholeLine
    ? (command.match(/"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/, '$1'))
    : [command, ...args];
  const [program = command, ...rest] =
    platform !== 'win32' && /^cmd(\.exe)? \/c /i.test(words.join(' ')) ? words.slice(2) : words;
  // A shell fills in variables itself, and a value put into its script would be taken for code.
  const filled = runsScript(program, rest) ? rest : rest.map((arg) => withVariables(arg, env));
  return [
    expandHome(platform === 'win32' ? program : program.replace(/\.cmd$/i, '')),
    ...(REMOTE.test(program) ? filled : filled.map(expandHome)),
  ];
}

/** Filled in only now, so that a stored argument holds no value of `env`, which is secret. */
const withVariables = (arg: string, env: Record<string, string>): string =>
  arg.replace(/\$\{(\w+)\}/g, (reference, name: string) =>
    Object.hasOwn(env, name) ? String(env[name]) : reference,
  );
