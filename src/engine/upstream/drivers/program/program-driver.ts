import { z } from 'zod';
import { Problem } from '../../../../platform/errors/problem.js';
import { withSize } from '../../../../platform/http/sizes.js';
import {
  credentialsInValues,
  maskArgs,
  maskValues,
  unmaskArgs,
  unmaskValues,
} from '../../../../platform/secrets/masking.js';
import { limits } from '../../../../platform/settings/limits.js';
import type { Marks } from '../../../state/records.js';
import type { Driver } from '../../driver.js';
import { fieldText } from '../../field-text.js';
import { START_TIMEOUT_FACTOR } from '../../mcp/connection.js';
import { McpClient } from '../../mcp/mcp-client.js';
import { blanks } from './blanks.js';
import { assertPlaceholdersFit, fillProgram } from './filling.js';
import { inheritedBy } from './inherited.js';
import type { ProgramConfig } from './launch.js';
import { localFiles } from './local-files.js';
import { interpreterOf } from './python.js';
import { sourcesOf } from './script.js';
import { StdioTransport } from './stdio.js';
import { valuesOfProgram, WORD } from './values.js';

/** An MCP server that the gateway runs, and speaks to over stdin and stdout. */
export const programDriver: Driver<ProgramConfig> = {
  transports: ['stdio'],
  fields: {
    command: withSize(fieldText, limits.commandCharacters).optional(),
    args: withSize(z.array(fieldText), limits.programWords).optional(),
    env: withSize(z.record(fieldText, fieldText), limits.programWords).optional(),
    envFile: fieldText.optional().describe('A .env file with more variables for the program.'),
    cwd: fieldText.optional(),
  },
  impliedBy: ['command'],
  runsProgram: true,

  revise({ transport, command, args = [], env = {}, envFile, cwd, inheritsEnv }, stored, marked) {
    if (!command?.trim()) throw new Problem('command_required', {}, 'command');
    const config: ProgramConfig = {
      transport,
      command: unmaskArgs(wordsOf(command), wordsOf(stored.command ?? ''), marked).join(' '),
      args: unmaskArgs(args, stored.args ?? [], marked),
      env: unmaskValues(env, stored.env, 'env'),
      envFile: envFile || undefined,
      cwd: cwd || undefined,
      inheritsEnv,
    };
    assertPlaceholdersFit(config);
    return config;
  },

  fill: fillProgram,

  mask: (config, plainNames, marked) => ({
    ...config,
    inheritsEnv: undefined,
    command: maskArgs(wordsOf(config.command), marked).join(' '),
    args: maskArgs(config.args, marked),
    env: maskValues(config.env, plainNames),
  }),

  valuesOf: valuesOfProgram,

  targetOf: ({ command, args }) => [command, ...args].join(' '),

  createClient: (config, context) =>
    new McpClient({
      ...context,
      startTimeoutMs: context.connectTimeoutMs * START_TIMEOUT_FACTOR,
      mayBeSingleThreaded: true,
      // The 2025 handshake comes first: many programs exit on a method that they do not know, and starting one twice is slow.
      candidates: [false, true].map((probes) => ({
        probes,
        createTransport: (redact) => new StdioTransport(config, redact, context),
      })),
      moreSecrets: () => inheritedSecretsOf(config, context.marks),
    }),

  sourcesOf,
  interpreterOf,
  blanks,
  localFiles,
};

const wordsOf = (command: string): string[] => command.match(WORD) ?? [];

/** Inherited variables are read at each start and never stored, so those without a mark are judged then. */
function inheritedSecretsOf(
  config: ProgramConfig,
  { secretNames = [], plainNames = [] }: Marks = {},
): string[] {
  return Object.entries(inheritedBy(config))
    .filter(([name]) => !Object.hasOwn(config.env, name) && !plainNames.includes(name))
    .flatMap(([name, value]) => [
      ...credentialsInValues({ [name]: value }),
      ...(secretNames.includes(name) ? [value] : []),
    ]);
}
