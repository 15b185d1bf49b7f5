// What npx and uvx have in common. Each is a runner: it installs a package, and runs that package's program.
import { parseArgs } from 'node:util';

export type Words = [string, ...string[]];
export type Variables = Record<string, string>;

/** What a runner would start. A probe prints this as a line of JSON. */
export interface Installed {
  program: string;
  env: Variables;
}

/** Runs a probe, and says whether it succeeded. */
export type Attempt = (probe: Words) => Promise<boolean>;

/** A runner's command line. Its probes install as that line would, and then print the program in place of running it. */
export interface PackageCommand {
  /** The package, as the command line names it. */
  name: string;
  /** The program's own arguments, which no probe gets. */
  args: string[];
  offlineProbe: Words;
  onlineProbe: Words;
  /** Whether the command line can never mean another program than this one. */
  isPinnedTo(program: string): boolean;
  /** Fetches a newer version, if there is one, for the next offline probe. It leaves the running copy as it is. */
  fetchUpdate(attempt: Attempt, env: Variables): Promise<unknown>;
  /** Makes what the probes need. */
  prepare?(): Promise<void>;
  /** Clears away an install that was killed half-way. */
  repair?(env: Variables): Promise<void>;
}

export interface RunnerLine {
  /** The runner and its options. */
  head: Words;
  /** Gives the values of an option. */
  valuesOf: (option: string) => string[];
  /** The first word that is no option. */
  command: string;
  args: string[];
}

type Options = Record<string, { type: 'string' | 'boolean'; short?: string }>;

/** Gives nothing if the runner has an option that is not among these, since that may change what the line means. */
export function readLine([runner, ...words]: Words, options: Options): RunnerLine | undefined {
  const { tokens } = parseArgs({ args: words, options, strict: false, tokens: true });
  const command = tokens.find((token) => token.kind === 'positional');
  if (!command) return undefined;
  const before = tokens.filter(({ index }) => index < command.index);
  const given = before.filter((token) => token.kind === 'option');
  if (given.some(({ name }) => !Object.hasOwn(options, name))) return undefined;
  const end = before.find(({ kind }) => kind === 'option-terminator') ?? command;
  return {
    head: [runner, ...words.slice(0, end.index)],
    valuesOf: (option) => given.flatMap(({ name, value }) => (name === option && value) || []),
    command: command.value,
    args: words.slice(command.index + 1),
  };
}
