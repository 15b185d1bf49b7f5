import { Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../../../language';
import { required } from '../../../parts/form';
import { parseJson } from '../../../parts/json';
import { linesOf, pairs, toRecord } from '../../../parts/pairs';
import { MASK } from '../../../parts/secret-input';
import { PerNodeFields } from '../fields/per-node-fields';
import { SecretFields } from '../fields/secret-fields';
import { entriesOf, type EntryValues, recordOf, secretsOf, StoredEntries } from '../fields/stored-entries';
import { defineKind, type FieldsProps } from '../service-kind';

interface Values extends EntryValues {
  command: string;
  /** One on each line. */
  args: string;
  /** New environment variables, one on each line. */
  env: string;
  cwd: string;
  isSeparate: boolean;
}

/** Matches a command line whose command downloads the program. */
const DOWNLOADS = /^(\S*[\\/])?(npx|uvx|bunx|dnx|docker)\b/;

/** An MCP server that the gateway runs. */
export const program = defineKind<Values>({
  transports: ['stdio'],
  labelOf: () => 'stdio',
  targetOf: ({ command, args }) => [command, ...(args ?? [])].join(' '),
  startingText: (target) =>
    DOWNLOADS.test(target)
      ? t('Starting. The first time, it is downloaded, which can take a minute or two.')
      : t('Starting the program…'),
  setupOf: () => ({
    targetLabel: t("It runs this program on the machine that Switchboard is on, with Switchboard's rights:"),
    sharesProgram: true,
  }),
  choiceOf: ({ target }) => ({ badge: t('let Switchboard run it'), about: target }),
  addLabel: () => t('a program'),
  isAdminOnly: true,
  valuesOf: (service) => ({
    command: service.command ?? '',
    args: service.args?.map(toLine).join('\n') ?? '',
    entries: entriesOf(service.env, service.secretNames),
    env: '',
    cwd: service.cwd ?? '',
    isSeparate: service.isSeparate ?? false,
  }),
  definitionOf: (values) => ({
    transport: values.transport,
    command: values.command,
    cwd: values.cwd,
    args: linesOf(values.args).map(fromLine),
    env: { ...recordOf(values), ...toRecord(values.env) },
    secrets: secretsOf(values),
    isSeparate: values.isSeparate,
  }),
  validate: { command: required, env: pairs },
  Fields,
  MoreFields: PerNodeFields,
});

/** An argument is written in JSON's quotes if it is empty, or has line breaks or outer spaces. */
const toLine = (arg: string): string =>
  arg && arg === arg.trim() && !/[\r\n]/.test(arg) && fromLine(arg) === arg ? arg : JSON.stringify(arg);

function fromLine(line: string): string {
  const quoted = parseJson(line);
  return typeof quoted === 'string' ? quoted : line;
}

function Fields(props: FieldsProps<Values>): ReactNode {
  const { form, stored } = props;
  return (
    <>
      <TextInput
        label={t('Command')}
        placeholder="npx"
        spellCheck={false}
        {...form.getInputProps('command')}
      />
      <Textarea
        label={t('Arguments, one on each line')}
        description={
          stored.args.includes(MASK) && t('*** stands for a stored secret. Leave it, or replace it whole.')
        }
        placeholder={'-y\n@modelcontextprotocol/server-memory'}
        minRows={2}
        spellCheck={false}
        {...form.getInputProps('args')}
      />
      <SecretFields {...props} within={['command', 'args']} />
      <StoredEntries {...props} />
      <Textarea
        label={
          stored.entries.length
            ? t('More variables, one on each line')
            : t('Environment variables, one on each line')
        }
        placeholder="API_KEY=…"
        spellCheck={false}
        {...form.getInputProps('env')}
      />
      <TextInput label={t('Working folder')} spellCheck={false} {...form.getInputProps('cwd')} />
    </>
  );
}
