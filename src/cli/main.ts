// First, since the bundle's chunks load in another order than their sources.
import 'reflect-metadata';
import { Command } from 'commander';
import { LANGUAGES, loadLanguage } from '../contracts/language.js';
import { Problem, StartupError } from '../platform/errors/problem.js';
import { stackOf } from '../platform/logging/stack.js';
import { saveMemory } from '../platform/memory.js';
import { product } from '../platform/settings/product.js';
import {
  type EnvironmentVariable,
  ENVIRONMENT_VARIABLES,
} from '../platform/settings/environment-variables.js';
import type { StartFlags } from './start.js';

saveMemory();

// Each command is loaded when it runs, so that `--help` does not wait for the gateway's code.
const program = new Command('switchboard')
  .description('Gives voice assistants their MCP tools.')
  .version(product.version)
  .hook('preAction', async () => {
    await import('../app/drivers.js');
  });

const helpOf = ({ help, default: fallback }: EnvironmentVariable): string =>
  fallback ? `${help} (default: ${fallback})` : help;

const listening = (name: string): Command =>
  program
    .command(name)
    .option('--host <address>', helpOf(ENVIRONMENT_VARIABLES.SWITCHBOARD_HOST))
    .option('--port <number>', helpOf(ENVIRONMENT_VARIABLES.SWITCHBOARD_PORT));

listening('start')
  .description('run the gateway and its dashboard')
  .argument('[script]', 'a program to run as a service, such as calculator.py')
  .option('--config <file>', helpOf(ENVIRONMENT_VARIABLES.MCP_CONFIG))
  .option('--open', 'open the dashboard in a browser')
  .action(async (script: string | undefined, flags: StartFlags) =>
    (await import('./start.js')).start(script, flags),
  );

listening('demo')
  .description('run it in a throw-away home, with a simulated speaker and example services')
  .action(async (flags: StartFlags) => (await import('./demo.js')).demo(flags));

program
  .command('check')
  .description('print how a config file is understood, with secrets masked')
  .argument('<file>')
  .option('--json', 'print JSON, for scripts')
  .action(async (file: string, flags: { json?: boolean }) => (await import('./check.js')).check(file, flags));

program
  .command('backup')
  .description('write all configuration to one file, under a passphrase')
  .argument('<file>')
  .action(async (file: string) => (await import('./backup.js')).backup(file));

program
  .command('restore')
  .description('load a backup into the embedded database, or into the one at DATABASE_URL')
  .argument('<file>')
  .option('--force', 'replace the configuration that is there')
  .action(async (file: string, flags: { force?: boolean }) =>
    (await import('./restore.js')).restore(file, flags),
  );

program
  .command('reset-password')
  .description("clear the first admin's password, and print a link that sets a new one")
  .action(async () => (await import('./reset-password.js')).resetPassword());

process.stderr.on('error', () => {});
try {
  await Promise.all(LANGUAGES.map(loadLanguage));
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof StartupError || error instanceof Problem ? error.message : stackOf(error));
  process.exit(1);
}
