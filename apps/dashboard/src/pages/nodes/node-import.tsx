import { Group, ScrollArea, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { api, dataOf, type Schemas, upload } from '../../api/client';
import { explainFault } from '../../api/explain';
import { count, t } from '../../language';
import { Form } from '../../parts/form';
import { ImportSource, type Source } from '../../parts/import-source';
import { Rows } from '../../parts/page';
import { Chip } from '../../parts/tone';

type Row = Schemas['NodeImport']['items'][number];

const SHOWN_ROWS = 100;
const TONES = { create: 'good', update: 'warn', unchanged: 'off', error: 'bad' } as const;
const OUTCOMES = Object.keys(TONES) as Row['outcome'][];

const outcomeLabel = (outcome: Row['outcome']): string =>
  ({
    create: t('New', '新建'),
    update: t('New address', '更换地址'),
    unchanged: t('Unchanged', '不变'),
    error: t('Error', '错误'),
  })[outcome];

export function NodeImport({ onDone }: { onDone: () => void }): ReactNode {
  const [rows, setRows] = useState<Row[]>();
  const form = useForm<Source>({
    initialValues: { text: '', file: null },
    onValuesChange: () => setRows(undefined),
  });
  const changes = rows?.filter(({ outcome }) => outcome === 'create' || outcome === 'update').length ?? 0;

  async function send({ text, file }: Source): Promise<void> {
    const { items } = await dataOf(
      api.POST('/api/mcp-servers/import', {
        ...upload(file ?? text),
        params: { query: { preview: `${!changes}` } },
      }),
    );
    if (!changes) return setRows(items);
    notifications.show({
      message: t(
        `Imported ${count(changes, 'node')}. New ones stay disabled until you enable them.`,
        `已导入 ${changes} 个节点。新节点在启用前保持停用。`,
      ),
    });
    onDone();
  }

  return (
    <Form
      form={form}
      submit={
        changes ? t(`Import ${count(changes, 'node')}`, `导入 ${changes} 个节点`) : t('Preview', '预览')
      }
      onSubmit={send}
    >
      <ImportSource
        form={form}
        label={t(
          'Names and addresses, one node on each line, or a CSV',
          '名称和地址，每行一个节点，也可以是 CSV',
        )}
        example={`${t('Kitchen', '厨房')}, wss://api.xiaozhi.me/mcp/?token=…`}
      />
      {rows && <Preview rows={rows} />}
    </Form>
  );
}

function Preview({ rows }: { rows: Row[] }): ReactNode {
  const errorsFirst = rows.toSorted((a, b) => Number(!a.error) - Number(!b.error));
  return (
    <>
      <Text size="sm" role="status">
        {OUTCOMES.map(
          (outcome) => `${outcomeLabel(outcome)}: ${rows.filter((row) => row.outcome === outcome).length}`,
        ).join(' · ')}
        {rows.length > SHOWN_ROWS && t(` (showing ${SHOWN_ROWS})`, `（显示前 ${SHOWN_ROWS} 行）`)}
      </Text>
      <ScrollArea.Autosize mah={280} viewportProps={{ tabIndex: 0 }}>
        <Rows>
          {errorsFirst.slice(0, SHOWN_ROWS).map((row) => (
            <Group key={row.line} wrap="nowrap" justify="space-between">
              <div>
                <Text size="sm">
                  {t(`Line ${row.line}`, `第 ${row.line} 行`)} <b>{row.name}</b>
                </Text>
                <Text size="xs" c={row.error ? 'var(--bad)' : 'dimmed'}>
                  {row.error ? explainFault(row.error) : row.address}
                </Text>
              </div>
              <Chip tone={TONES[row.outcome]}>{outcomeLabel(row.outcome)}</Chip>
            </Group>
          ))}
        </Rows>
      </ScrollArea.Autosize>
    </>
  );
}
