import { Button, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { useBindings, useProfiles } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { language, t } from '../../language';
import { ActionButton } from '../../parts/actions';
import { ManualLink } from '../../parts/manual-link';
import { Notice } from '../../parts/tone';
import { chooseTools } from '../bindings/tool-choices';
import { GiveValuesButton } from '../services/needs';

const TONES = { error: 'bad', warning: 'warn', info: 'off' } as const;

/** What is wrong stands open. What is merely worth knowing is one click away. */
export function Diagnosis({ nodeId }: { nodeId: string }): ReactNode {
  const { findings = [] } =
    useQuery('get', '/api/mcp-servers/{id}/diagnosis', {
      params: { path: { id: nodeId }, query: { language: language() } },
    }).data ?? {};
  const notes = findings.filter(({ severity }) => severity === 'info');
  return (
    <>
      <Findings nodeId={nodeId} findings={findings.filter(({ severity }) => severity !== 'info')} />
      {notes.length > 0 && (
        <details>
          <Text component="summary" size="sm" c="dimmed" mb="xs">
            {t('Diagnosis: {count, plural, one {# note} other {# notes}}', { count: notes.length })}
          </Text>
          <Findings nodeId={nodeId} findings={notes} />
        </details>
      )}
    </>
  );
}

function Findings({ nodeId, findings }: { nodeId: string; findings: Schemas['Finding'][] }): ReactNode {
  const bindings = useBindings({ nodeId }).data?.items;
  const { mayAct, mayChange } = useUser();
  const node = useQuery('get', '/api/mcp-servers/{id}', byId(nodeId)).data;
  const profile = useProfiles().find(({ id }) => id === node?.profileId);
  const canFit = mayAct && node?.listing === 'all' && node.dialect !== 'standard';
  const fit = (): Promise<unknown> =>
    api.PATCH('/api/mcp-servers/{id}', { ...byId(nodeId), body: { listing: 'fit' } });
  if (findings.length === 0) return null;
  return (
    <Stack gap="xs">
      {findings.map(({ code, severity, evidence, remedy, bindingId, serviceId, tool }) => {
        const binding = bindings?.find(({ id }) => id === bindingId);
        const service = bindings?.find((each) => each.serviceId === serviceId)?.service;
        return (
          <Notice key={code + evidence} tone={TONES[severity]} py="xs">
            <Text size="sm" fw={600}>
              {evidence}
            </Text>
            <Group justify="space-between" gap="xs">
              <span>
                {remedy} <ManualLink manual={`troubleshooting.md#${code}`} />
              </span>
              {code === 'too_many_tools' && canFit && (
                <ActionButton size="xs" variant="default" action={fit}>
                  {t('Fit the list')}
                </ActionButton>
              )}
              {service && <GiveValuesButton service={service} />}
              {tool && mayAct && (
                <Button
                  size="xs"
                  variant="default"
                  component={Link}
                  to={`?${new URLSearchParams({ tab: 'try', tool })}`}
                >
                  {t('Try the tool')}
                </Button>
              )}
              {binding && mayAct && (binding.source !== 'profile' || (profile && mayChange(profile))) && (
                <Button
                  size="xs"
                  variant="default"
                  onClick={() =>
                    chooseTools(
                      binding.source === 'profile' && profile ? { profileId: profile.id } : { nodeId },
                      binding,
                    )
                  }
                >
                  {t('Look at the tools')}
                </Button>
              )}
            </Group>
          </Notice>
        );
      })}
    </Stack>
  );
}
