import { Button, Code, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { rich, t } from '../../language';
import { TinyButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { Caption } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { ConfigWarnings } from './config-warnings';
import { askForValues } from './needs';

const give = (values: Record<string, string | null>): Promise<unknown> =>
  api.PATCH('/api/config-file/variables', { body: { values } });

const askFor = (needs: Schemas['Need'][]): void =>
  askForValues(t("The config file's variables"), needs, give);

export function ConfigFileState(): ReactNode {
  const file = useQuery('get', '/api/config-file').data;
  if (!file) return null;
  return (
    <>
      <Caption>
        {file.isEditable
          ? rich('Config file: {path}', { path: <Code>{file.path}</Code> })
          : rich('Config file: {path} (read-only)', { path: <Code>{file.path}</Code> })}
        {file.ignoredSections.length > 0 &&
          ` · ${t('Not used: {names}', { names: t.list(file.ignoredSections) })}`}
      </Caption>
      {file.error && (
        <Notice tone="bad">
          {explainFault(file.error)} {t('Its last good state keeps running.')}
        </Notice>
      )}
      {file.problems.length > 0 && (
        <Notice tone="warn">
          {file.problems.slice(0, 20).map(({ entry, error }, index) => (
            <div key={index}>
              <b>{entry}</b>: {explainFault(error)}
            </div>
          ))}
          {file.needs.length > 0 && (
            <Button size="xs" mt="xs" onClick={() => askFor(file.needs)}>
              {t('Give the value')}
            </Button>
          )}
        </Notice>
      )}
      {file.givenVariables.map((name) => (
        <GivenVariable key={name} name={name} />
      ))}
      <ConfigWarnings warnings={file.warnings} />
    </>
  );
}

function GivenVariable({ name }: { name: string }): ReactNode {
  const replace = (): void =>
    askFor([{ id: name, label: name, isSecret: true, isVariable: true, isOptional: false }]);
  const remove = (): void =>
    confirm(
      t('Remove the value of {name}?', { name }),
      t('An entry that uses it keeps running as it is, and asks for it again.'),
      t('value::Remove'),
      () => give({ [name]: null }),
    );
  return (
    <Group gap="xs" role="group" aria-label={name}>
      <Caption>
        {rich('{name} was given here, and is stored encrypted.', { name: <Code>{name}</Code> })}
      </Caption>
      <TinyButton onClick={replace}>{t('Replace')}</TinyButton>
      <TinyButton onClick={remove}>{t('value::Remove')}</TinyButton>
    </Group>
  );
}
