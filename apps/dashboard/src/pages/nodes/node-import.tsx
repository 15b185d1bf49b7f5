import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import { api, dataOf, type Schemas, upload } from '../../api/client';
import { count, t } from '../../language';
import { Form } from '../../parts/form';
import { countChanges, ImportPreview } from '../../parts/import-preview';
import { ImportSource, type Source } from '../../parts/import-source';

export function NodeImport({ onDone }: { onDone: () => void }): ReactNode {
  const [rows, setRows] = useState<Schemas['NodeImport']['items']>();
  const form = useForm<Source>({
    initialValues: { text: '', file: null },
    onValuesChange: () => setRows(undefined),
  });
  const changes = countChanges(rows);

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
      {rows && <ImportPreview rows={rows} />}
    </Form>
  );
}
