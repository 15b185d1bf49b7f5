import { Button, Group, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { confirm } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { isElsewhere, SecretInput, unlessWithheld } from '../../parts/secret-input';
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
      manual="chat.md"
      hint={t(
        'Any OpenAI-compatible API, for the Chat page and for chat apps. Speakers do not need it.',
        '任何兼容 OpenAI 的接口，供“对话”页面和聊天应用使用。音箱不需要它。',
      )}
    >
      <Loaded query={provider}>{(stored) => <ProviderForm stored={stored} />}</Loaded>
    </Section>
  );
}

function ProviderForm({ stored }: { stored: Schemas['ChatProvider'] }): ReactNode {
  const toBody = (values: Schemas['ChatProvider']): Schemas['ChatProvider'] => ({
    ...values,
    apiKey: unlessWithheld(values.apiKey, isElsewhere(values.baseUrl, stored.baseUrl)),
  });
  const { form, isUnsaved, put, tryOut } = useEditForm({
    stored,
    toValues: (provider) => provider,
    toBody,
    linked: ['baseUrl', 'apiKey'],
    validate: { baseUrl: required, model: required },
  });

  async function submit(values: Schemas['ChatProvider'], button: string): Promise<unknown> {
    if (button !== 'test')
      return put((body) => dataOf(api.PUT('/api/chat-provider', { body }))).then(saySaved);
    await tryOut((expected) =>
      api.POST('/api/chat-provider/test', { body: { ...toBody(values), expected } }),
    );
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
    <Form form={form} submit={t('Save', '保存')} onSubmit={submit} actions={actions} isUnsaved={isUnsaved}>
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
      <SecretInput
        label={t('Base URL', '基础网址')}
        stored={stored.baseUrl}
        {...form.getInputProps('baseUrl')}
      />
      <Group align="flex-end">
        <SecretInput
          flex="1 1 14rem"
          label={t('API key', 'API 密钥')}
          stored={stored.apiKey}
          isWithheld={isElsewhere(form.values.baseUrl, stored.baseUrl)}
          {...form.getInputProps('apiKey')}
        />
        <TextInput
          flex="1 1 14rem"
          label={t('Default model', '默认模型')}
          spellCheck={false}
          {...form.getInputProps('model')}
        />
      </Group>
    </Form>
  );
}
