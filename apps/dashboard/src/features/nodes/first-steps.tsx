import { Button, Group, Stack } from '@mantine/core';
import { useForm } from '@mantine/form';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { api, byId, dataOf, type Schemas } from '../../api/client';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { Form, required, SubmitButton } from '../../parts/form';
import { Hint } from '../../parts/text';
import { BindingList } from '../bindings/binding-list';
import { ToolList } from '../tools/tool-list';
import { NodeFields } from './node-form';

export function AgentStep({ onDone }: { onDone: (node: Schemas['Node']) => void }): ReactNode {
  const form = useForm({
    initialValues: { name: t('My speaker'), address: '' },
    validate: { name: required },
  });

  async function create({ name, address }: typeof form.values, button: string): Promise<void> {
    const hasDevice = button !== 'no-device';
    if (hasDevice && required(address)) return form.setFieldError('address', required(address));
    onDone(
      await dataOf(api.POST('/api/mcp-servers', { body: { name, address: hasDevice ? address : null } })),
    );
  }

  const noDevice = <SubmitButton name="no-device">{t('No device yet')}</SubmitButton>;
  return (
    <Form form={form} submit={t('Next')} onSubmit={create} actions={noDevice}>
      <NodeFields
        name={form.getInputProps('name')}
        address={{ ...form.getInputProps('address'), autoFocus: true }}
      />
    </Form>
  );
}

export function EnableStep({ node }: { node: Schemas['Node'] }): ReactNode {
  const navigate = useNavigate();
  const enable = (): Promise<void> =>
    api.POST('/api/mcp-servers/{id}/enable', byId(node.id)).then(() => navigate(`/nodes/${node.id}`));
  return (
    <Stack>
      <BindingList nodeOrProfile={{ nodeId: node.id }} />
      <Hint>{t('Your agent will get these tools. You can add more services later.')}</Hint>
      <ToolList nodeId={node.id} />
      <Group justify="flex-end" pos="sticky" bottom={0}>
        {node.address ? (
          <ActionButton leftSection={<Play size={16} />} action={enable}>
            {t('Enable')}
          </ActionButton>
        ) : (
          <Button component={Link} to={`/nodes/${node.id}?tab=try`}>
            {t('Try a tool')}
          </Button>
        )}
      </Group>
    </Stack>
  );
}
