// The phrases by which the search finds a service's tools.
import { Group, Textarea } from '@mantine/core';
import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Language, languages as allLanguages } from '../../../../../src/contracts/language';
import { api, byId, dataOf, useQuery } from '../../api/client';
import { t } from '../../language';
import { SmallActionButton } from '../../parts/actions';
import { IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form } from '../../parts/form';
import { Caption } from '../../parts/text';

interface Phrases {
  serviceId: string;
  byTool: Map<string, string[]>;
  /** It is empty unless the user may ask the chat provider. */
  languages: Language[];
  /** How many tools have no phrases. */
  lacking: number;
  isChangeable: boolean;
}

/** Gives nothing while there are no phrases and no provider to write them. */
export function usePhrases(serviceId: string, isChangeable: boolean): Phrases | undefined {
  const { items = [], languages = [] } =
    useQuery('get', '/api/mcp-services/{id}/phrases', byId(serviceId)).data ?? {};
  const lacking = items.filter(({ phrases }) => phrases.length === 0).length;
  if (lacking === items.length && languages.length === 0) return undefined;
  const byTool = new Map(items.map(({ tool, phrases }) => [tool, phrases]));
  return { serviceId, byTool, languages, lacking, isChangeable };
}

export function PhrasesOffer({ serviceId, byTool, languages, lacking, isChangeable }: Phrases): ReactNode {
  const isOffered = lacking > 0 && languages.length > 0;
  const hasAny = lacking < byTool.size;
  const remove = async (): Promise<void> =>
    confirm(
      t('Delete all phrases?'),
      t('Those that were edited are deleted too. The chat provider can then write new ones.'),
      t('Delete'),
      () => api.DELETE('/api/mcp-services/{id}/phrases', byId(serviceId)),
    );
  if (!isChangeable || !(isOffered || hasAny)) return null;
  return (
    <Group gap="xs">
      <Caption flex="1 1 16rem">
        {t.sentences(
          t('When a node has too many tools to list, phrases that people say help the search to find them.'),
          isOffered &&
            t(
              'The chat provider can write some for {count, plural, one {# tool} other {# tools}}, in {languages}. It is sent the names and descriptions of the service and of those tools, and the names of their parameters.',
              { count: lacking, languages: t.list(languages.map((code) => allLanguages[code].name)) },
            ),
        )}
      </Caption>
      {isOffered && (
        <SmallActionButton action={() => api.POST('/api/mcp-services/{id}/phrases/write', byId(serviceId))}>
          {t('Write phrases')}
        </SmallActionButton>
      )}
      {hasAny && <SmallActionButton action={remove}>{t('Delete all phrases')}</SmallActionButton>}
    </Group>
  );
}

export function ToolPhrases({
  serviceId,
  byTool,
  lacking,
  isChangeable,
  tool,
}: Phrases & { tool: string }): ReactNode {
  const phrases = byTool.get(tool) ?? [];
  const title = t('Edit the phrases of {tool}', { tool });
  const edit = (): void =>
    openDialog(title, (close) => <PhrasesForm {...{ serviceId, tool }} onSaved={close} />);
  if (lacking === byTool.size || (phrases.length === 0 && !isChangeable)) return null;
  return (
    <Group gap={4} ml="md" wrap="nowrap">
      <Caption fs="italic">{phrases.join(' · ') || t('No phrases')}</Caption>
      {isChangeable && <IconButton icon={Pencil} label={title} onClick={edit} />}
    </Group>
  );
}

function PhrasesForm({
  serviceId,
  tool,
  onSaved,
}: {
  serviceId: string;
  tool: string;
  onSaved: () => void;
}): ReactNode {
  const { form, isUnsaved, put } = useEditForm({
    stored: { phrases: usePhrases(serviceId, true)?.byTool.get(tool) ?? [] },
    toValues: ({ phrases }) => ({ phrases: phrases.join('\n') }),
    toBody: ({ phrases }) => ({ phrases: phrases.split('\n').filter((line) => line.trim()) }),
  });
  const save = (): Promise<void> =>
    put(async (body) => {
      const { items } = await dataOf(
        api.PATCH('/api/mcp-services/{id}/phrases', { ...byId(serviceId), body: { tool, ...body } }),
      );
      return { phrases: items.find((item) => item.tool === tool)?.phrases ?? [] };
    }).then(onSaved);
  return (
    <Form form={form} onSubmit={save} isUnsaved={isUnsaved}>
      <Textarea
        label={t('Phrases')}
        description={t('What people say when they want this tool, one phrase to a line.')}
        autosize
        minRows={5}
        data-autofocus
        {...form.getInputProps('phrases')}
      />
    </Form>
  );
}
