import { Autocomplete, Select, SimpleGrid } from '@mantine/core';
import { useForm } from '@mantine/form';
import { BookOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api, byId, dataOf, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { ArgumentsForm } from '../../parts/arguments-form';
import { CallResult } from '../../parts/call-result';
import { Form, required } from '../../parts/form';
import { EmptyCard, Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { Hint } from '../../parts/text';

type Items = Schemas['CallResult']['content'];

export function LibraryTab({ nodeId }: { nodeId: string }): ReactNode {
  const library = useQuery('get', '/api/mcp-servers/{id}/library', byId(nodeId));
  const [prompt, setPrompt] = useState<Items>();
  return (
    <Loaded query={library}>
      {({ prompts, resources, resourceTemplates }) => {
        const uris = [
          ...resources.map(({ uri }) => uri),
          ...resourceTemplates.map(({ uriTemplate }) => uriTemplate),
        ];
        if (prompts.length + uris.length === 0) {
          return (
            <EmptyCard
              icon={BookOpen}
              text={t(
                'No bound service has prompts or resources. Speakers use only tools, so that is no fault.',
              )}
            />
          );
        }
        return (
          <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: 'start' }}>
            {prompts.length > 0 && (
              <Section title={t('Prompts')}>
                <PromptPicker
                  nodeId={nodeId}
                  prompts={prompts}
                  submit={t('Get')}
                  onGot={setPrompt}
                  onOutdated={() => setPrompt(undefined)}
                />
                {prompt && <CallResult result={{ content: prompt }} />}
              </Section>
            )}
            {uris.length > 0 && <ResourceReader nodeId={nodeId} uris={uris} />}
          </SimpleGrid>
        );
      }}
    </Loaded>
  );
}

export function PromptPicker({
  nodeId,
  prompts,
  submit,
  onGot,
  onOutdated,
}: {
  nodeId: string;
  prompts: Schemas['Library']['prompts'];
  submit: string;
  onGot: (items: Items) => void;
  /** Called when the last result no longer matches the form. */
  onOutdated?: () => void;
}): ReactNode {
  const [chosen, choose] = useState<string | null>(null);
  const prompt = prompts.find(({ name }) => name === chosen) ?? prompts[0];
  if (!prompt) return null;
  const { name, description, arguments: parameters = [] } = prompt;
  const schema = {
    properties: Object.fromEntries(
      parameters.map((each) => [each.name, { type: 'string', description: each.description }]),
    ),
    required: parameters.filter((each) => each.required).map((each) => each.name),
  };

  async function get(args: Record<string, unknown>): Promise<void> {
    onOutdated?.();
    const { messages } = await dataOf(
      api.POST('/api/mcp-servers/{id}/prompts/get', {
        ...byId(nodeId),
        body: { name, arguments: args as Record<string, string> },
      }),
    );
    onGot(messages.map(({ content }) => content));
  }

  return (
    <>
      <Select
        label={t('Prompt')}
        data={prompts.map((each) => each.name)}
        value={name}
        onChange={(next) => [choose(next), onOutdated?.()]}
      />
      <Hint>{description}</Hint>
      <ArgumentsForm key={name} schema={schema} submit={submit} onSubmit={get} />
    </>
  );
}

function ResourceReader({ nodeId, uris }: { nodeId: string; uris: string[] }): ReactNode {
  const [items, setItems] = useState<Items>();
  const form = useForm({ initialValues: { uri: '' }, validate: { uri: required } });

  async function read(body: { uri: string }): Promise<void> {
    setItems(undefined);
    const { contents } = await dataOf(
      api.POST('/api/mcp-servers/{id}/resources/read', { ...byId(nodeId), body }),
    );
    setItems(
      contents.map(({ blob, ...item }) =>
        blob === undefined
          ? { ...item, type: 'text' }
          : {
              ...item,
              type: String(item.mimeType).split('/')[0]?.replace('text', 'file') ?? 'file',
              data: blob,
            },
      ),
    );
  }

  return (
    <Section title={t('Resources')}>
      <Form form={form} submit={t('Read')} onSubmit={read}>
        <Autocomplete
          label="URI"
          description={t("In a template, replace each '{part}' with a value.")}
          limit={100}
          data={[...new Set(uris)]}
          {...form.getInputProps('uri')}
        />
      </Form>
      {items && <CallResult result={{ content: items }} />}
    </Section>
  );
}
