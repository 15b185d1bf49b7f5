import { Button, Code, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type Schemas, useQuery } from '../../api/client';
import { explainFault } from '../../api/explain';
import { t } from '../../language';
import { ConfigWarnings } from '../../parts/config-warnings';
import { confirm } from '../../parts/dialogs';
import { Notice } from '../../parts/tone';
import { askForValues } from '../service/needs';

const give = (values: Record<string, string | null>): Promise<unknown> =>
  api.PATCH('/api/config-file/variables', { body: { values } });

const askFor = (needs: Schemas['Need'][]): void =>
  askForValues(t("The config file's variables", '配置文件的变量'), needs, give);

export function ConfigFileState(): ReactNode {
  const file = useQuery('get', '/api/config-file').data;
  if (!file) return null;
  return (
    <>
      <Text size="xs" c="dimmed">
        {t('Config file: ', '配置文件：')}
        <Code>{file.path}</Code>
        {!file.isEditable && t(' (read-only)', '（只读）')}
        {file.ignoredSections.length > 0 &&
          t(' · Not used: ', ' · 未使用：') + file.ignoredSections.join(', ')}
      </Text>
      {file.error && (
        <Notice tone="bad">
          {explainFault(file.error)} {t('Its last good state keeps running.', '上一次正确的配置仍在运行。')}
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
              {t('Give the value', '去填写')}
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
      t(`Remove the value of ${name}?`, `删除 ${name} 的值？`),
      t(
        'An entry that uses it keeps running as it is, and asks for it again.',
        '用到它的条目会照原样继续运行，并重新提示填写。',
      ),
      t('Remove', '删除'),
      () => give({ [name]: null }),
    );
  return (
    <Group gap="xs" role="group" aria-label={name}>
      <Text size="xs" c="dimmed">
        <Code>{name}</Code> {t('was given here, and is stored encrypted.', '已在这里填写，并加密保存。')}
      </Text>
      <Button size="compact-xs" variant="default" onClick={replace}>
        {t('Replace', '更换')}
      </Button>
      <Button size="compact-xs" variant="default" onClick={remove}>
        {t('Remove', '删除')}
      </Button>
    </Group>
  );
}
