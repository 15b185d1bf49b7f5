import { Button, Group, TextInput } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { api, dataOf, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { confirm } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form, required, SubmitButton } from '../../parts/form';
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
      title={t('Chat provider')}
      manual="chat.md"
      hint={t('Any OpenAI-compatible API, for the Chat page and for chat apps. Speakers do not need it.')}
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
    return notifications.show({ message: t('The model answered.') });
  }
  const remove = (): void =>
    confirm(t('Remove the provider?'), t('The Chat page and every chat app stop working.'), t('Remove'), () =>
      api.DELETE('/api/chat-provider'),
    );

  const actions = (
    <>
      <SubmitButton name="test">{t('Test')}</SubmitButton>
      {stored.baseUrl && (
        <Button variant="default" onClick={remove}>
          {t('Remove')}
        </Button>
      )}
    </>
  );
  return (
    <Form form={form} onSubmit={submit} actions={actions} isUnsaved={isUnsaved}>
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
      <SecretInput label={t('Base URL')} stored={stored.baseUrl} {...form.getInputProps('baseUrl')} />
      <Group align="flex-end">
        <SecretInput
          flex="1 1 14rem"
          label={t('API key')}
          stored={stored.apiKey}
          isWithheld={isElsewhere(form.values.baseUrl, stored.baseUrl)}
          {...form.getInputProps('apiKey')}
        />
        <TextInput
          flex="1 1 14rem"
          label={t('Default model')}
          spellCheck={false}
          {...form.getInputProps('model')}
        />
      </Group>
    </Form>
  );
}
