import { Group, NumberInput, Stack, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { type BodyOf, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { useBindings } from '../../api/node-queries';
import { t } from '../../language';
import { ActionSwitch } from '../../parts/actions';
import { useEditForm } from '../../parts/edit-form';
import { Form } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { Picker } from '../../parts/picker';
import { UnbindButton } from '../bindings/binding-list';
import { AddServiceButton } from '../services/add/add-service';
import { EditServiceButton } from '../services/service-form';
import { ServiceHealth } from '../services/service-health';
import { SyncButton } from '../services/service-row';
import { saySaved } from '../settings/general-section';

type Conversation = Schemas['Conversation'];

export type Change = BodyOf<'/api/conversations/{id}', 'patch'>;

interface Props {
  conversation: Conversation;
  change: (body: Change) => Promise<Conversation>;
}

export function SidePanel({ conversation, change }: Props): ReactNode {
  const { nodeId, asSpeaker } = conversation;
  return (
    <Stack>
      <Section title={t('Tools')}>
        <Picker
          route="/api/mcp-servers"
          label={t('Node')}
          value={nodeId}
          onChange={(chosen) => report(change({ nodeId: chosen }))}
        />
        <ActionSwitch
          label={t('As the speaker hears it')}
          checked={asSpeaker}
          action={(isOn) => change({ asSpeaker: isOn })}
        />
        {nodeId && <Services conversation={conversation} change={change} nodeId={nodeId} />}
      </Section>
      <Section title={t('Model')}>
        <ModelForm conversation={conversation} change={change} />
      </Section>
    </Stack>
  );
}

/** A switch here applies only to this conversation. Adding, editing and removing change the node. */
function Services({ conversation, change, nodeId }: Props & { nodeId: string }): ReactNode {
  const bindings = useBindings({ nodeId });
  const { offServiceIds } = conversation;
  return (
    <>
      <Loaded query={bindings}>
        {({ items }) =>
          items.map((binding) => {
            const { service, isActive } = binding;
            return (
              <Stack key={binding.id} gap={6}>
                <ActionSwitch
                  label={service.name}
                  fw={600}
                  disabled={!isActive}
                  checked={isActive && !offServiceIds.includes(service.id)}
                  action={(isOn) => change({ switches: { [service.id]: isOn } })}
                />
                <ServiceHealth service={service} />
                <Group gap={4}>
                  <SyncButton service={service} />
                  <EditServiceButton service={service} />
                  <UnbindButton nodeOrProfile={{ nodeId }} binding={binding} />
                </Group>
              </Stack>
            );
          })
        }
      </Loaded>
      <AddServiceButton variant="default" nodeOrProfile={{ nodeId }} />
    </>
  );
}

function ModelForm({ conversation, change }: Props): ReactNode {
  const orNull = (value: number | string): number | null => (value === '' ? null : Number(value));
  const { form, isUnsaved, patch } = useEditForm({
    stored: conversation,
    toValues: ({ model, systemPrompt, temperature, maxTokens }) => ({
      model,
      systemPrompt,
      temperature: temperature ?? '',
      maxTokens: maxTokens ?? '',
    }),
    toBody: (values) => ({
      ...values,
      temperature: orNull(values.temperature),
      maxTokens: orNull(values.maxTokens),
    }),
  });
  return (
    <Form form={form} isUnsaved={isUnsaved} onSubmit={() => patch(change).then(saySaved)}>
      <TextInput
        label={t('Model name')}
        placeholder={useQuery('get', '/api/chat-provider').data?.model}
        {...form.getInputProps('model')}
      />
      <Textarea label={t('System prompt')} minRows={2} maxRows={8} {...form.getInputProps('systemPrompt')} />
      <Group grow>
        <NumberInput label={t('Temperature')} min={0} max={2} {...form.getInputProps('temperature')} />
        <NumberInput
          label={t('Token limit')}
          min={1}
          allowDecimal={false}
          {...form.getInputProps('maxTokens')}
        />
      </Group>
    </Form>
  );
}
