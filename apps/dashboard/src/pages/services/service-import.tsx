import { Checkbox, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { api, dataOf, type Schemas, upload } from '../../api/client';
import { report } from '../../api/explain';
import { t } from '../../language';
import { ConfigWarnings } from '../../parts/config-warnings';
import { Form } from '../../parts/form';
import { countChanges, ImportPreview } from '../../parts/import-preview';
import { ImportSource, type Source } from '../../parts/import-source';
import { PlaceField } from './service-form';

export function ServiceImport({ onDone }: { onDone: (serviceIds: string[]) => void }): ReactNode {
  const [plan, setPlan] = useState<Schemas['ServiceImport']>();
  const [source, setSource] = useState<'database' | 'file'>('database');
  const [overwrite, setOverwrite] = useState(false);
  const form = useForm<Source>({
    initialValues: { text: '', file: null },
    onValuesChange: () => setPlan(undefined),
  });
  const rows = plan && [...plan.items, ...plan.nodes.map((node) => ({ ...node, line: undefined }))];
  const changes = countChanges(rows);

  async function send(preview: boolean, replaces = overwrite): Promise<void> {
    const query = { preview: `${preview}`, overwrite: `${replaces}`, source };
    const result = await dataOf(
      api.POST('/api/mcp-services/import', {
        ...upload(form.values.file ?? form.values.text),
        params: { query },
      }),
    );
    setOverwrite(replaces);
    setPlan(result);
    // Something that failed only when it was saved stays on screen.
    if (!preview && countChanges([...result.items, ...result.nodes]) >= changes)
      onDone(result.items.flatMap(({ id }) => id ?? []));
  }

  return (
    <Form
      form={form}
      submit={changes ? t(`Import ${changes}`, `导入 ${changes} 项`) : t('Preview', '预览')}
      onSubmit={() => send(!changes)}
    >
      <ImportSource
        form={form}
        label={t('A config, or a part of one', '配置，或其中的片段')}
        example={'{ "mcpServers": { "maps": { "url": "https://…" } } }'}
      />
      <PlaceField value={source} onChange={setSource} />
      {rows && <ImportPreview rows={rows} />}
      {rows?.some(({ outcome }) => outcome === 'conflict' || outcome === 'overwrite') && (
        <Checkbox
          label={t('Replace the services whose names are taken', '替换同名的服务')}
          checked={overwrite}
          onChange={({ target }) => report(send(true, target.checked))}
        />
      )}
      <ConfigWarnings warnings={plan?.warnings} />
      {Boolean(plan?.ignoredSections.length) && (
        <Text size="sm">
          {t('Not carried over: ', '不会导入：')}
          {plan?.ignoredSections.join(', ')}
        </Text>
      )}
    </Form>
  );
}
