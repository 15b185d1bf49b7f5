// A URL or a command line as a README gives it, as the entry of a config.
import { attempt } from 'es-toolkit/util';
import { split } from 'shlex';
import { isRecord, type JsonObject, parseJson, textOf } from '../../contracts/json.js';
import { isCommand, isUrl } from '../../contracts/pasted.js';
import { tidy } from '../../platform/http/addresses.js';
import { limits } from '../../platform/settings/limits.js';
import { mainWordOf } from './main-word.js';

export interface NamedEntry {
  name: string;
  entry: unknown;
  /** Whether it came from `claude mcp add` or its like, and so is surely meant as a service. */
  isCertain: boolean;
  /** Whether it came from a line that starts `mcp_pipe.py`. */
  isPiped?: boolean;
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const OPERATORS = new Set(['|', '||', '&&', ';', '>', '<', '&']);
/** They set a server up or test it, and are none. */
const NOT_A_SERVER =
  /@smithery\/cli|@modelcontextprotocol\/inspector|^curl|^\S+ (-m )?(pip|install|add|sync|venv|build|pull|init|compose|login|i)( |$)/;

const SERVER =
  /^(npx|bunx|pnpx|uvx|dnx|node|deno|bun|uv|pipx run|py|python[\d.]*|java|dotnet|(docker|podman) run|(pnpm|yarn) dlx|go run) .*(mcp|server|modelcontextprotocol)/i;
const PIPE = /(^|[\\/])mcp_pipe\.py$/;
const RUNS_PYTHON = /(^|[\\/])(py|python[\d.]*|uv)(\.exe)?$/;
const MAX_LINES = 2000;

const pairOf = (text: string, separator: RegExp): [string, string] => {
  const [name = '', ...rest] = text.split(separator);
  return [name.trim(), rest.join(separator.source).trim()];
};

/** Each line that starts a server or names one. A variable that is exported before it goes with it. */
export function entriesInLines(text: string): NamedEntry[] {
  const exported: Record<string, string> = {};
  const lines = linesOf(text).slice(0, MAX_LINES);
  // Among other commands, one that removes a folder must not be taken for the server, and then be run.
  const isAlone = lines.filter((line) => !/^(export |set |#)/.test(line)).length === 1;
  return lines.flatMap((line) => {
    const url = urlIn(tidy(line));
    if (url) return { ...fromUrl(url), isCertain: false };
    const words = wordsOf(line);
    const start = words.findIndex(
      (word) => !ASSIGNMENT.test(word) && !['env', 'export', 'set'].includes(word),
    );
    const assigned = Object.fromEntries(
      words
        .slice(0, start < 0 ? undefined : start)
        .filter((word) => ASSIGNMENT.test(word))
        .map((word) => pairOf(word, /=/)),
    );
    if (start < 0) Object.assign(exported, assigned);
    const command = start < 0 ? [] : words.slice(start);
    if (command[1] === 'mcp' && /^add(-json)?$/.test(command[2] ?? ''))
      return fromMcpAdd(command.slice(2), { ...exported, ...assigned }) ?? [];
    if (command[1] === '--add-mcp') return fromJson(parseJson(command[2] ?? ''));
    const pipe = command.findIndex((word) => PIPE.test(word));
    if (pipe > 0 && RUNS_PYTHON.test(command[0] ?? ''))
      return fromPipe(command, pipe, { ...exported, ...assigned });
    const whole = command.join(' ');
    const isServer = isAlone ? isCommand(whole) : SERVER.test(whole);
    if (!isServer || NOT_A_SERVER.test(whole) || command.some((word) => OPERATORS.has(word))) return [];
    return {
      // Masking compares each word with each secret, and the program is named near the start.
      name: nameOfProgram(command.slice(0, limits.programWords)),
      entry: programOf(command, { ...exported, ...assigned }),
      isCertain: false,
    };
  });
}

/** `mcp_pipe.py` is no server. It can dial in as a bridge, or else the script that it runs can run here without it. */
function fromPipe(
  words: string[],
  pipe: number,
  { MCP_ENDPOINT, ...env }: Record<string, string>,
): NamedEntry[] {
  const script = words[pipe + 1] ?? '';
  const direct = script.endsWith('.py') && [...words.slice(0, pipe), script];
  const name = direct ? nameOfProgram(direct) : 'bridge';
  const entries = [{ transport: 'bridge' }, ...(direct ? [programOf(direct, env)] : [])];
  return entries.map((entry) => ({ name, entry, isCertain: true, isPiped: true }));
}

const linesOf = (text: string): string[] =>
  text
    .replace(/[ \t][\\^`][ \t]*\n/g, ' ')
    .replace(/'\{[^']{0,5000}'/g, (json) => json.replaceAll('\n', ' '))
    .replace(/^\$env:(\w+) ?= ?("[^"\n]*"|'[^'\n]*'|[^\s;]+);? ?/gm, 'export $1=$2\n')
    .split('\n')
    // Of a sentence, only what it marks as code counts.
    .flatMap((line) => (/^[^'"]*`[^`]+`/.test(line) ? line.split('`').filter((_, index) => index % 2) : line))
    .map((line) => line.trim().replace(/^[$%>❯] +/, ''))
    .filter(Boolean);

/** Also after a label, without its scheme if it has a port, and with spaces in a Chinese placeholder. */
function urlIn(line: string): string | undefined {
  const url = line
    .replace(/^[\p{L} ]{0,30}(url|endpoint|地址|网址|địa chỉ)[:：] */iu, '')
    .replace(/^(?=[\w.-]+:\d+(\/|$))/, 'http://')
    .replace(/(?<==\p{sc=Han}{1,30}) (?=\w+$)/u, '');
  return isUrl(url) ? url : undefined;
}

const fromJson = (entry: unknown): NamedEntry[] =>
  isRecord(entry) ? [{ name: textOf(entry.name ?? 'service'), entry, isCertain: true }] : [];

function wordsOf(line: string): string[] {
  const prepared = line
    .replace(/[“”]/g, '"')
    .replace(/[‘’]/g, "'")
    .replace(/('[^']*'|"(?:\\.|[^"\\])*")|(?:^|\s)#(?:$|[\s\p{L}].*)/gu, '$1')
    .replace(/<[^\s<>][^<>]{0,80}>/g, (placeholder) => placeholder.replaceAll(' ', '-'))
    .replace(/'[^']*'|(?<!\w)\$([A-Z_][A-Z\d_]+)\b/g, (match, name?: string) =>
      name ? `\${${name}}` : match,
    );
  // A shell on Windows takes a backslash as it stands.
  return (
    attempt(() => split(/\b[A-Za-z]:\\/.test(line) ? prepared.replaceAll('\\', '\\\\') : prepared))[1] ?? []
  );
}

const fromUrl = (url: string): Omit<NamedEntry, 'isCertain'> => ({
  // A password with a slash in it makes the URL invalid, and its start would be taken for the host.
  name: URL.parse(url)?.host ?? /\/\/(?:.*@)?([^/?#<>]+)/.exec(url)?.[1] ?? 'service',
  entry: { url },
});

/** `docker run -e NAME` passes a variable on, which must then be set. */
function programOf([command = '', ...args]: string[], env: object): JsonObject {
  const passed = args.filter(
    (arg, index) => /docker|podman/.test(command) && args[index - 1] === '-e' && /^\w+$/.test(arg),
  );
  return {
    command,
    args,
    env: { ...Object.fromEntries(passed.map((name) => [name, `\${${name}}`])), ...env },
  };
}

/** Its package, script or image, without a folder, a scope or a version. */
function nameOfProgram(words: string[]): string {
  const parts = mainWordOf(words)
    .split(/[\\/]/)
    .map((part) => part.replace(/^@|(?<=.)[@:=?].*|\.\w{2,3}$/g, ''));
  return (
    parts
      .findLast(
        (part) =>
          /^[\p{L}\d_. -]+$/u.test(part) && !/^(index|main|server|mcp|mcp-server|dist|build|src)$/.test(part),
      )
      ?.slice(0, 100) ?? 'service'
  );
}

/** `claude mcp add`, and the commands of Codex and Gemini that follow it. Options may stand anywhere before the program. */
function fromMcpAdd([verb, ...words]: string[], given: Record<string, string>): NamedEntry | undefined {
  const env = { ...given };
  const fields: JsonObject = {};
  const headers: Record<string, string> = {};
  const positionals: string[] = [];
  const isAtProgram = (): boolean =>
    positionals.length === 2 && !isUrl(positionals[1] ?? '') && verb === 'add';
  for (let word, last = ''; !isAtProgram() && (word = words.shift()) !== undefined;) {
    if (word === '--') continue;
    // `-e` takes several variables.
    const isMore = /^(-e|--env)$/.test(last) && ASSIGNMENT.test(word);
    if (!word.startsWith('-') && !isMore) {
      positionals.push(word);
      last = '';
      continue;
    }
    const [flag, inline] = isMore ? [last, word] : pairOf(word, /=/);
    const value = flag === '--trust' ? '' : inline || (words.shift() ?? '');
    if (/^(-e|--env)$/.test(flag)) Object.assign(env, Object.fromEntries([pairOf(value, /=/)]));
    else if (/^(-H|--header)$/.test(flag)) Object.assign(headers, Object.fromEntries([pairOf(value, /:/)]));
    else if (flag === '-t') fields.transport = value;
    // Any that is not known is named in a warning.
    else if (!/^(-s|--scope)$/.test(flag)) fields[flag.replace(/^-+/, '').replaceAll('-', '_')] = value;
    last = flag;
  }
  const [name, target] = positionals;
  if (!name || !(target ?? fields.url)) return undefined;
  if (verb === 'add-json') return { name, entry: parseJson(target ?? '') ?? {}, isCertain: true };
  const rest = words[0] === '--' ? words.slice(1) : words;
  const entry = isAtProgram() ? programOf([target ?? '', ...rest], env) : { url: target, headers };
  return { name, entry: { ...entry, ...fields }, isCertain: true };
}
