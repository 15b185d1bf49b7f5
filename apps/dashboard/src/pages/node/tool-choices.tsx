import { Autocomplete, Button, Checkbox, Group, Stack, Switch, Text, TextInput, Title } from '@mantine/core';
import { useForm } from '@mantine/form';
import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { asText } from '../../parts/arguments-form';
import { IconButton } from '../../parts/buttons';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';
import { TokenMeter } from './token-meter';

interface Props {
  nodeId: string;
  binding: Schemas['Binding'];
  onDone: () => void;
}

export function ToolChoices(props: Props): ReactNode {
  const service = useQuery('get', '/api/mcp-services/{id}', byId(props.binding.serviceId));
  return <Loaded query={service}>{({ tools }) => <ChoicesForm {...props} tools={tools} />}</Loaded>;
}

function ChoicesForm({ nodeId, binding, tools, onDone }: Props & { tools: Schemas['Tool'][] }): ReactNode {
  const origins =
    useQuery('get', '/api/mcp-servers/{id}/tools', byId(nodeId)).data?.origins.filter(
      ({ serviceId }) => serviceId === binding.serviceId,
    ) ?? [];
  const form = useForm({
    // Choices for a tool that is absent just now are in these values too, and so outlast the save.
    initialValues: {
      selected: binding.tools,
      overrides: binding.overrides,
      fixed: Object.entries(binding.fixedArguments).map(([name, value]) => ({ name, text: asText(value) })),
    },
    validate: { fixed: { name: required } },
  });
  const { selected, overrides, fixed } = form.values;
  const isSelected = (name: string): boolean => selected?.includes(name) ?? true;
  const isBarred = (reason?: string): boolean => reason === 'app_only' || reason === 'off_in_config';
  const change = origins.reduce(
    (sum, { originalName, tokens, leftOut }) =>
      sum +
      tokens *
        (Number(binding.isActive && isSelected(originalName) && !isBarred(leftOut)) - Number(!leftOut)),
    0,
  );
  const parameters = [
    ...new Set(tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties ?? {}))),
  ];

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
    // The gateway converts a text to each tool's own type. A value that was not touched keeps the type that it had.
    const fixedArguments = Object.fromEntries(
      fixed.map(({ name, text }) => [
        name.trim(),
        text && text === asText(binding.fixedArguments[name]) ? binding.fixedArguments[name] : text,
      ]),
    );
    await api.PATCH('/api/mcp-servers/{id}/bindings/{bindingId}', {
      params: { path: { id: nodeId, bindingId: binding.id } },
      body: { tools: selected, overrides, fixedArguments },
    });
    onDone();
  }

  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={save}>
      <div>
        <Title order={3}>{t('Fixed arguments', '固定参数')}</Title>
        <Text size="sm" c="dimmed">
          {t(
            'Such as a room. Every tool that has the parameter gets this value, and the model cannot see or change it.',
            '例如房间。含有该参数的工具都会收到这个值，模型看不到也改不了。',
          )}
        </Text>
      </div>
      {fixed.map((_, index) => (
        <Group key={index} gap="xs" wrap="nowrap" align="flex-end">
          <Autocomplete
            flex={1}
            label={t('Parameter', '参数')}
            data={parameters}
            {...form.getInputProps(`fixed.${index}.name`)}
          />
          <TextInput flex={1} label={t('Value', '值')} {...form.getInputProps(`fixed.${index}.text`)} />
          <IconButton
            icon={Trash2}
            label={t('Remove', '移除')}
            onClick={() => form.removeListItem('fixed', index)}
          />
        </Group>
      ))}
      <Button
        variant="default"
        size="xs"
        w="fit-content"
        leftSection={<Plus size={14} />}
        onClick={() => form.insertListItem('fixed', { name: '', text: '' })}
      >
        {t('Fix an argument', '添加固定参数')}
      </Button>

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
                    placeholder={description ?? t('Description', '描述')}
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
