import { type PackageCommand, readLine, type Words } from './runner.js';

const OPTIONS = {
  quiet: { type: 'boolean', short: 'q' },
  from: { type: 'string' },
  with: { type: 'string', short: 'w' },
  python: { type: 'string', short: 'p' },
  index: { type: 'string' },
  'default-index': { type: 'string' },
  'index-url': { type: 'string', short: 'i' },
  'extra-index-url': { type: 'string' },
} as const;
/** This is a name, perhaps with extras and a version. uvx takes the names of Pythons for interpreters. */
const FROM_INDEX = /^(?!(c?python|pypy)w?[\d.]*(@|$)|.*\.(whl|zip|gz|py)$)(\w[\w.-]*)([[@=<>~!][^:/]*)?$/;
const PROBE = `import json, os, sys
print(json.dumps({"program": os.path.join(sys.prefix, "bin", sys.argv[1]), "env": dict(os.environ)}))`;

export function uvxCommand(words: Words): PackageCommand | undefined {
  const line = readLine(words, OPTIONS);
  if (!line) return undefined;
  const { head, command, args, valuesOf } = line;
  const [from] = valuesOf('from');
  const name = from ?? command;
  if (!FROM_INDEX.test(name)) return undefined;
  const program = from ? command : command.replace(/[^\w.-].*/, '');
  const rest = [...(from ? [] : ['--from', name]), 'python', '-I', '-c', PROBE, program];
  const onlineProbe: Words = [...head, ...rest];
  return {
    name,
    args,
    offlineProbe: [...head, '--offline', ...rest],
    onlineProbe,
    // uv itself knows when there is nothing to fetch.
    isPinnedTo: () => false,
    // uv gives each version an environment of its own.
    fetchUpdate: (attempt) => attempt(onlineProbe),
  };
}
