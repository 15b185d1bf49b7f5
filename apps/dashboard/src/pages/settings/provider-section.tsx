import { Button, Group, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { confirm } from '../../parts/dialogs';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { saySaved } from './general-section';

const PRESETS = {
  OpenAI: { baseUrl: 'https://api.openai.com/v1', model: 'gpt-6-luna' },
  DeepSeek: { baseUrl: 'https://api.deepseek.com', model: 'deepseek-flash' },
  Qwen: { baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1', model: 'qwen-plus' },
  Ollama: { baseUrl: 'http://localhost:11434/v1', model: 'qwen3' },
};

export function ProviderSection(): ReactNode {
  const provider = useQuery('get', '/api/chat-provider');
  return (
    <Section
      title={t('Chat provider', '模型服务商')}
      hint={t(
        'Any OpenAI-compatible API, for the Chat page and for chat apps. Speakers do not need it.',
        '任何兼容 OpenAI 的接口，供“对话”页面和聊天应用使用。音箱不需要它。',
      )}
    >
      <Loaded query={provider}>
        {(stored) => <ProviderForm key={`${Boolean(stored.baseUrl)}`} stored={stored} />}
      </Loaded>
    </Section>
  );
}

function ProviderForm({ stored }: { stored: Schemas['ChatProvider'] }): ReactNode {
  const form = useForm({ initialValues: stored, validate: { baseUrl: required, model: required } });

  async function submit(body: Schemas['ChatProvider'], button: string): Promise<unknown> {
    if (button !== 'test') return api.PUT('/api/chat-provider', { body }).then(saySaved);
    await api.POST('/api/chat-provider/test', { body });
    return notifications.show({ message: t('The model answered.', '模型已回答。') });
  }
  const remove = (): void =>
    confirm(
      t('Remove the provider?', '移除模型服务商？'),
      t('The Chat page and every chat app stop working.', '“对话”页面和所有聊天应用都将无法使用。'),
      t('Remove', '移除'),
      () => api.DELETE('/api/chat-provider'),
    );

  const actions = (
    <>
      <Button type="submit" name="test" variant="default">
        {t('Test', '测试')}
      </Button>
      {stored.baseUrl && (
        <Button variant="default" onClick={remove}>
          {t('Remove', '移除')}
        </Button>
      )}
    </>
  );
  return (
    <Form form={form} submit={t('Save', '保存')} onSubmit={submit} actions={actions}>
      <Group gap={6}>
        {/* One provider's key must not go to another. */}
        {Object.entries(PRESETS).map(([name, preset]) => (
          <Button
            key={name}
            size="xs"
            variant="light"
            onClick={() => form.setValues({ ...preset, apiKey: '' })}
          >
            {name}
          </Button>
        ))}
      </Group>
      <TextInput label={t('Base URL', '接口地址')} spellCheck={false} {...form.getInputProps('baseUrl')} />
      <Group grow>
        <TextInput
          label={t('API key', 'API 密钥')}
          autoComplete="off"
          spellCheck={false}
          {...form.getInputProps('apiKey')}
        />
        <TextInput
          label={t('Default model', '默认模型')}
          spellCheck={false}
          {...form.getInputProps('model')}
        />
      </Group>
    </Form>
  );
}
