import { Box, Code, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { byId, useQuery } from '../../api/client';
import { explainFault, report } from '../../api/explain';
import { patchService } from '../../api/patch';
import { useUser } from '../../api/user';
import { permissionNames } from '../../app-host/app-view';
import { t } from '../../language';
import { asText, fieldsOf } from '../../parts/argument-field';
import { Loaded } from '../../parts/loaded';
import { Picker } from '../../parts/picker';
import { Caption, Hint } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { kindOf } from './kinds';
import { PhrasesOffer, ToolPhrases, usePhrases } from './phrases';

export function ServiceCatalog({ serviceId }: { serviceId: string }): ReactNode {
  const service = useQuery('get', '/api/mcp-services/{id}', byId(serviceId));
  const { mayChange } = useUser();
  const isChangeable = service.data !== undefined && mayChange(service.data);
  const isWaiting = service.data && kindOf(service.data).waitingOf?.(service.data);
  const phrases = usePhrases(serviceId, isChangeable);
  return (
    <Loaded query={service}>
      {({ tools, prompts, resources, resourceTemplates, problems, isPerNode, catalogNodeId }) => (
        <Stack gap="sm" p="sm" bg="var(--page)" bdrs="md">
          {isPerNode && isChangeable && (
            <Picker
              route="/api/mcp-servers"
              label={t('Its tools are read with the values of')}
              placeholder={t('The first node that has them')}
              maw={360}
              clearable
              value={catalogNodeId}
              onChange={(chosen) =>
                report(patchService(serviceId, { catalogNodeId: chosen, expected: { catalogNodeId } }))
              }
            />
          )}
          {problems.map((problem, index) => (
            <Notice key={index} tone="warn">
              {explainFault(problem)}
            </Notice>
          ))}
          {tools.length + prompts.length + resources.length + resourceTemplates.length === 0 && (
            <Hint>
              {t.sentences(
                t('Nothing is known of it yet.'),
                isChangeable && !isWaiting && t('Switch it on and press Sync.'),
              )}
            </Hint>
          )}
          <Apps serviceId={serviceId} />
          {phrases && <PhrasesOffer {...phrases} />}
          <Entries title={t('Tools')}>
            {tools.map((tool) => (
              <Entry key={tool.name} name={tool.name} description={tool.description}>
                {fieldsOf(tool.inputSchema).map(({ name, type, isRequired, property }) => (
                  <Argument
                    key={name}
                    name={`${name}: ${type}`}
                    required={isRequired}
                    description={asText(property.description)}
                  />
                ))}
                {phrases && <ToolPhrases {...phrases} tool={tool.name} />}
              </Entry>
            ))}
          </Entries>
          <Entries title={t('Prompts')}>
            {prompts.map((prompt) => (
              <Entry key={prompt.name} name={prompt.name} description={prompt.description}>
                {prompt.arguments?.map(({ name, description, required }) => (
                  <Argument key={name} {...{ name, description, required }} />
                ))}
              </Entry>
            ))}
          </Entries>
          <Entries title={t('Resources')}>
            {[
              ...resources,
              ...resourceTemplates.map((template) => ({ ...template, uri: template.uriTemplate })),
            ].map(({ uri, name, description }) => (
              <Entry key={uri} name={uri} description={description ?? name} />
            ))}
          </Entries>
        </Stack>
      )}
    </Loaded>
  );
}

function Apps({ serviceId }: { serviceId: string }): ReactNode {
  const { items = [] } = useQuery('get', '/api/mcp-services/{id}/apps', byId(serviceId)).data ?? {};
  return (
    <Entries title="Apps">
      {items.map(({ uri, tools, csp = {}, permissions = [], error }) => {
        const reach = Object.entries(csp).flatMap(([kind, domains]) =>
          domains.length ? `${kind}: ${domains.join(' ')}` : [],
        );
        const rules = t('Network: {network} · Permissions: {permissions}', {
          network: reach.join('; ') || t('none'),
          permissions: permissionNames(permissions) || t('none'),
        });
        return (
          <Entry key={uri} name={uri} description={tools.join(', ')}>
            <Text size="xs">{error ? explainFault(error) : rules}</Text>
          </Entry>
        );
      })}
    </Entries>
  );
}

const Entries = ({ title, children }: { title: string; children: ReactNode[] }): ReactNode =>
  children.length > 0 && (
    <Stack gap={6}>
      <Text fw={650} size="sm">
        {title} ({children.length})
      </Text>
      <Stack gap={6} role="list" aria-label={title}>
        {children}
      </Stack>
    </Stack>
  );

const Entry = ({
  name,
  description,
  children,
}: {
  name: string;
  description?: string;
  children?: ReactNode;
}): ReactNode => (
  <Box role="listitem">
    <Text size="sm" ff="monospace">
      {name}
    </Text>
    <Caption lineClamp={3}>{description}</Caption>
    {children}
  </Box>
);

const Argument = ({
  name,
  description,
  required,
}: {
  name: string;
  description?: string;
  required?: boolean;
}): ReactNode => (
  <Caption ml="md" lineClamp={2}>
    <Code>
      {name}
      {required && ' *'}
    </Code>{' '}
    {description}
  </Caption>
);
