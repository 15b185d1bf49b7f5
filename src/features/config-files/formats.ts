// The forms in which people have a config: JSON, Codex's TOML, a .env file, or only addresses.
import { parseEnv } from 'node:util';
import { parse as parseToml, TomlError } from 'smol-toml';
import { Problem } from '../../platform/errors/problem.js';
import { isTooDeep, limits } from '../../platform/settings/limits.js';
import { parseLooseJson, withoutFence } from './loose-json.js';

// Each asks for a word of its own, so that a broken JSON file is never taken for an empty file of another kind.
const TOML = /^[ [\t]*"?mcp_servers"?[ \t]*[.\]=]/m;
const ENV = /^[ \t]*(export[ \t]+)?MCP_ENDPOINT[ \t]*=/m;
const ADDRESS = /^["'“]?wss?:\/\/\S+$/i;
/** How Windows shells set a variable. */
const SET = /^[ \t]*(set[ \t]+|\$env:)/gim;

/**
 * @returns the value, and whether the text can be edited in place
 * @throws Problem
 */
export function parseText(text: string): ReturnType<typeof parseLooseJson> {
  try {
    return parseLooseJson(text);
  } catch (error) {
    const value = parseOther(
      withoutFence(text.replace(/\r\n?/g, '\n').replace(/\p{Cf}/gu, '')).replaceAll('\u00a0', ' '),
    );
    if (!value) throw error;
    if (isTooDeep(value)) throw new Problem('too_deep', { limit: limits.nesting });
    return { value, isPlain: () => false };
  }
}

function parseOther(text: string): object | undefined {
  if (TOML.test(text)) return tomlOf(text);
  if (text.trimStart().startsWith('{')) return undefined;
  const assignments = text.replace(SET, '').replace(/[“”]/g, '"');
  if (ENV.test(assignments)) {
    const { MCP_ENDPOINT, ...others } = parseEnv(assignments) as Record<string, string>;
    return { ...others, mcpEndpoint: MCP_ENDPOINT };
  }
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  return lines.length && lines.every((line) => ADDRESS.test(line)) ? { mcpEndpoint: lines } : undefined;
}

function tomlOf(text: string): object {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // A chat window curls quotes.
    if (/[“”]/.test(text)) return tomlOf(text.replace(/[“”]/g, '"'));
    // Its own message quotes the line, which may hold a key.
    throw new Problem('config_toml_syntax', { line: error.line, column: error.column });
  }
}
