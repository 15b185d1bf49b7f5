import { Anchor, Button, Card, Group, Stack, Stepper, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Page, useUrlState } from '../../parts/page';
import { AddService } from '../add-service/add-service';
import { BindingList } from '../node/binding-list';
import { ToolList } from '../node/tool-list';
import { NodeFields } from '../nodes/node-form';

/** The guided first run. Its step follows from what exists, so a reload carries on where it was. */
export function WelcomePage(): ReactNode {
  const [{ node: id = '' }, setUrl] = useUrlState();
  const node = useQuery('get', '/api/mcp-servers/{id}', byId(id), { enabled: Boolean(id) });
  const bindings = useQuery('get', '/api/mcp-servers/{id}/bindings', byId(id), { enabled: Boolean(id) });
  const step = !id ? 0 : bindings.data?.total ? 2 : 1;

  return (
    <Page
      title={t('Give your agent its first tools')}
      manual="getting-started.md"
      actions={
        <Anchor component={Link} to="/nodes" size="sm">
          {t('Skip')}
        </Anchor>
      }
    >
      <Card maw={760} style={{ overflow: 'visible' }}>
        <Stepper
          active={step}
          size="xs"
          mb="lg"
          allowNextStepsSelect={false}
          wrap={false}
          styles={{
            stepLabel: { whiteSpace: 'nowrap' },
            stepBody: { marginLeft: 6 },
            separator: { marginInline: 6 },
          }}
        >
          <Stepper.Step label={t('Agent')} />
          <Stepper.Step label={t('Service')} />
          <Stepper.Step label={t('Tools')} />
        </Stepper>
        {step === 0 && <AgentStep onDone={(created) => setUrl({ node: created.id })} />}
        {step === 1 && <Loaded query={bindings}>{() => <AddService holder={{ nodeId: id }} />}</Loaded>}
        {step === 2 && <Loaded query={node}>{(data) => <ToolsStep node={data} />}</Loaded>}
      </Card>
    </Page>
  );
}

function AgentStep({ onDone }: { onDone: (node: Schemas['Node']) => void }): ReactNode {
  const form = useForm({
    initialValues: { name: t('My speaker'), address: '' },
    validate: { name: required },
  });

  async function create({ name, address }: typeof form.values, button: string): Promise<void> {
    const hasDevice = button !== 'no-device';
    if (hasDevice && required(address)) return form.setFieldError('address', required(address));
    onDone(
      await dataOf(
        api.POST('/api/mcp-servers', { body: { name, address: hasDevice ? address : null, listing: 'fit' } }),
      ),
    );
  }

  const noDevice = (
    <Button type="submit" name="no-device" variant="default">
      {t('No device yet')}
    </Button>
  );
  return (
    <Form form={form} submit={t('Next')} onSubmit={create} actions={noDevice}>
      <NodeFields
        name={form.getInputProps('name')}
        address={{ ...form.getInputProps('address'), autoFocus: true }}
      />
    </Form>
  );
}

function ToolsStep({ node }: { node: Schemas['Node'] }): ReactNode {
  const navigate = useNavigate();
  const enable = (): Promise<void> =>
    api.POST('/api/mcp-servers/{id}/enable', byId(node.id)).then(() => navigate(`/nodes/${node.id}`));
  return (
    <Stack>
      <BindingList holder={{ nodeId: node.id }} />
      <Text size="sm" c="dimmed">
        {t('Your agent will get these tools. You can add more services later.')}
      </Text>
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
