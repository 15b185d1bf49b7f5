import { type Phrase, phrase } from '../../../../contracts/language.js';

/** For the programs that READMEs start servers with: how to get each. */
const INSTALLATIONS: [RegExp, Phrase][] = [
  [/^(npx|npm|node)$/, phrase('It comes with Node.js, from https://nodejs.org.')],
  [/^uvx?$/, phrase('Install uv, with "pip install uv" or as https://docs.astral.sh/uv says.')],
  [
    /^(python[\d.]*|py|pipx)$/,
    phrase('Install Python, from https://www.python.org. On Linux its command is often python3.'),
  ],
  [/^docker$/, phrase('Install Docker, from https://docs.docker.com/get-docker.')],
  [/^bunx?$/, phrase('Install Bun, with "npm install -g bun".')],
  [/^deno$/, phrase('Install Deno, with "npm install -g deno".')],
  [/^(dnx|dotnet)$/, phrase('Install the .NET 10 SDK, from https://dot.net.')],
];

/** What to do about a program that could not be started. @param code the system's, such as ENOENT */
export function adviceFor(program: string, code: string): Phrase {
  if (code === 'EACCES') return phrase('Make it executable, with chmod +x.');
  const [, installation] =
    INSTALLATIONS.find(([name]) => name.test(program.replace(/\.(exe|cmd)$/i, ''))) ?? [];
  return installation
    ? phrase("{installation} Then restart Switchboard, or give the program's full path.", { installation })
    : phrase('Install it, or give its full path.');
}
