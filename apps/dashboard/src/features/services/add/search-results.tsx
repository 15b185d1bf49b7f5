import { Group, Loader, Stack } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { ALL, KEEP_PREVIOUS, type Schemas, useQuery } from '../../../api/client';
import { explainError, explainFault, report } from '../../../api/explain';
import { type NodeOrProfile, useBindings, useOwnerOf } from '../../../api/node-queries';
import { mayUse } from '../../../api/user';
import { language, t } from '../../../language';
import { Rows } from '../../../parts/page';
import { SearchField } from '../../../parts/search-field';
import { Hint } from '../../../parts/text';
import { Notice } from '../../../parts/tone';
import { descriptionOf } from '../description';
import { targetOf } from '../kinds';
import { type Choosing, Option, readChoice } from './choice';

const SHOWN_SERVICES = 8;

/** The services that could be bound. A built-in one is for programmers, so it shows only if enabled or searched for. */
export function OwnServices({
  nodeOrProfile,
  query,
  onChoose,
}: { nodeOrProfile: NodeOrProfile; query: string } & Choosing): ReactNode {
  const services = useQuery('get', '/api/mcp-services', { params: { query: ALL } }).data?.items ?? [];
  const bindings = useBindings(nodeOrProfile).data?.items ?? [];
  const owner = useOwnerOf(nodeOrProfile);
  const usable = services.filter((each) => owner && mayUse(owner, each));
  const unbound = usable.filter(
    ({ id, name, description, source, isEnabled, isMissing }) =>
      !isMissing &&
      (query || source !== 'system' || isEnabled) &&
      `${name} ${description}`.toLowerCase().includes(query.toLowerCase()) &&
      !bindings.some(({ serviceId }) => serviceId === id),
  );
  if (unbound.length === 0) return null;
  const header =
    unbound.length > SHOWN_SERVICES
      ? t('Services that you have: {count}. Search for the others.', { count: unbound.length })
      : t('Services that you have');
  return (
    <Rows header={header}>
      {unbound.slice(0, SHOWN_SERVICES).map((service) => (
        <Option
          key={service.id}
          name={service.name}
          badges={[t('{count, plural, one {# tool} other {# tools}}', { count: service.toolCount })]}
          about={descriptionOf(service) || targetOf(service)}
          onClick={() => onChoose({ kind: 'own', serviceId: service.id })}
        />
      ))}
    </Rows>
  );
}

/** For a member who may add no more services. */
export function OnlyOwnServices(props: { nodeOrProfile: NodeOrProfile } & Choosing): ReactNode {
  const [query, setQuery] = useState('');
  return (
    <Stack gap="sm">
      <Group>
        <SearchField value={query} onSearch={setQuery} />
      </Group>
      <OwnServices {...props} query={query} />
      <Hint>{t('For other services, ask an admin.')}</Hint>
    </Stack>
  );
}

export function Templates({
  query,
  isSent,
  onChoose,
}: { query: string; isSent: boolean } & Choosing): ReactNode {
  const [typed] = useDebouncedValue(query, 150);
  const shipped = useQuery(
    'get',
    '/api/discover',
    { params: { query: { q: typed, language: language(), registry: 'false' } } },
    KEEP_PREVIOUS,
  );
  const asksRegistry = Boolean(isSent && query && shipped.data?.hasRegistry);
  const registry = useQuery(
    'get',
    '/api/discover',
    { params: { query: { q: query } } },
    { enabled: asksRegistry, staleTime: 'static', gcTime: 0 },
  );
  const found = (asksRegistry && registry.data?.items.filter(({ source }) => source === 'registry')) || [];
  const templates = shipped.data?.items ?? [];
  const error = shipped.error ?? (asksRegistry ? registry.error : null);

  const list = (header: string, items: Schemas['Template'][]): ReactNode =>
    items.length > 0 && (
      <Rows header={header}>
        {items.map((template) => (
          <Option
            key={template.id}
            name={template.name}
            badges={[
              template.keyUrl !== undefined && t('needs a key'),
              template.runsProgram && t('runs a program'),
              // One entry of the registry may have several ways to run.
              !template.isReviewed && (/\b(npx|uvx|dnx|docker) /.exec(template.target)?.[1] ?? false),
            ]}
            about={template.isReviewed ? template.description : `${template.maker} · ${template.description}`}
            onClick={() => report(readChoice(template.text, template).then(onChoose))}
          />
        ))}
      </Rows>
    );

  return (
    <>
      {list(t('Templates'), templates)}
      {list(t('From the MCP Registry, unreviewed'), found)}
      {error && <Notice tone="bad">{explainError(error)}</Notice>}
      {asksRegistry &&
        registry.data?.notes.map((note) => (
          <Notice key={note.code} tone="off">
            {explainFault(note)}
          </Notice>
        ))}
      {asksRegistry && registry.isPending && (
        <Loader size="sm" role="status" aria-label={t('Asking the MCP Registry')} />
      )}
      {query && shipped.data && (
        <Hint>
          {t.sentences(
            templates.length === 0 && t('No template matches.'),
            shipped.data.hasRegistry && !isSent && t('"Search" also asks the MCP Registry.'),
            asksRegistry &&
              registry.data &&
              found.length + registry.data.notes.length === 0 &&
              t('The MCP Registry has nothing by that name.'),
          )}
        </Hint>
      )}
    </>
  );
}
