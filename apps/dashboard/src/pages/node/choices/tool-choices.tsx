import { Checkbox, Group, Stack, Switch, Text, TextInput, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { useBindings, useOrigins, useToolset } from '../../api/node-queries';
import { t } from '../../language';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';
import { bodyOf, choicesOf } from './choices';
import { FixedArguments } from './fixed-arguments';
import { TokenMeter } from './token-meter';

interface Props {
  nodeId: string;
  binding: Schemas['Binding'];
  onDone: () => void;
}

export function ToolChoices({ nodeId, binding, onDone }: Props): ReactNode {
  const service = useQuery('get', '/api/mcp-services/{id}', byId(binding.serviceId));
  const current = useBindings(nodeId).data?.items.find(({ id }) => id === binding.id) ?? binding;
  return (
    <Loaded query={service}>
      {({ tools }) => <ChoicesForm {...{ nodeId, tools, onDone }} binding={current} />}
    </Loaded>
  );
}

function ChoicesForm({ nodeId, binding, tools, onDone }: Props & { tools: Schemas['Tool'][] }): ReactNode {
  const origins = useOrigins(nodeId, binding);
  const listed = useToolset(nodeId).data?.tools;
  const { form, patch } = useEditForm({
    stored: binding,
    toValues: choicesOf,
    toBody: bodyOf,
    validate: { fixed: { name: required } },
  });
  const { selected, overrides } = form.values;
  const isSelected = (name: string): boolean => selected?.includes(name) ?? true;
  const isBarred = (reason?: string): boolean => reason === 'app_only' || reason === 'off_in_config';
  const change = origins.reduce(
    (sum, { originalName, tokens, leftOut }) =>
      sum +
      tokens *
        (Number(binding.isActive && isSelected(originalName) && !isBarred(leftOut)) - Number(!leftOut)),
    0,
  );

  function select(name: string, isOn: boolean): void {
    const others = (selected ?? tools.map((tool) => tool.name)).filter((each) => each !== name);
    form.setFieldValue('selected', isOn ? [...others, name] : others);
  }
  const override = (name: string, key: 'name' | 'description', text: string): void =>
    form.setFieldValue('overrides', {
      ...overrides,
      [name]: { ...overrides[name], [key]: text || undefined },
    });

  async function save(): Promise<void> {
    const params = { path: { id: nodeId, bindingId: binding.id } };
    await patch((body) => dataOf(api.PATCH('/api/mcp-servers/{id}/bindings/{bindingId}', { params, body })));
    onDone();
  }

  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={save}>
      <FixedArguments form={form} tools={tools} />

      <Title order={3}>{t('Tools', '工具')}</Title>
      <TokenMeter nodeId={nodeId} change={change} />
      <Switch
        label={t('All tools, also those added later', '全部工具，包括以后新增的')}
        checked={selected === null}
        onChange={({ target }) => form.setFieldValue('selected', target.checked ? null : [])}
      />
      <Rows>
        {tools.map(({ name, description }) => {
          const origin = origins.find(({ originalName }) => originalName === name);
          const note = {
            app_only: t('for Apps only', '仅供 App 使用'),
            off_in_config: t('off in the config', '已在配置中关闭'),
          }[origin?.leftOut as string];
          const isOn = isSelected(name) && !note;
          return (
            <Stack key={name} gap={6}>
              <Group justify="space-between" wrap="nowrap">
                <Checkbox
                  label={name}
                  ff="monospace"
                  disabled={Boolean(note)}
                  checked={isOn}
                  onChange={({ target }) => select(name, target.checked)}
                />
                <Text size="xs" c="dimmed" flex="none">
                  {note ?? `≈ ${origin?.tokens ?? 0} tokens`}
                </Text>
              </Group>
              {isOn && (
                <Group gap={6}>
                  <TextInput
                    size="xs"
                    flex="1 1 9rem"
                    maxLength={64}
                    aria-label={t(`Another name for ${name}`, `${name} 的别名`)}
                    placeholder={t('Another name', '别名')}
                    value={overrides[name]?.name ?? ''}
                    onChange={({ target }) => override(name, 'name', target.value)}
                  />
                  <TextInput
                    size="xs"
                    flex="3 1 14rem"
                    maxLength={2000}
                    aria-label={t(`Another description for ${name}`, `${name} 的新描述`)}
                    placeholder={
                      listed?.find((tool) => tool.name === origin?.name)?.description ??
                      description ??
                      t('Description', '描述')
                    }
                    value={overrides[name]?.description ?? ''}
                    onChange={({ target }) => override(name, 'description', target.value)}
                  />
                </Group>
              )}
            </Stack>
          );
        })}
      </Rows>
    </Form>
  );
}
