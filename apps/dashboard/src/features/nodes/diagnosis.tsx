import { Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type Schemas, useQuery } from '../../api/client';
import { useBindings, useNode, useProfiles } from '../../api/node-queries';
import { patchNode } from '../../api/patch';
import { useUser } from '../../api/user';
import { language, t } from '../../language';
import { SmallActionButton } from '../../parts/actions';
import { SmallButton } from '../../parts/buttons';
import { ManualLink } from '../../parts/manual-link';
import { Details, Subheading } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { chooseTools } from '../bindings/tool-choices';
import { GiveValuesButton } from '../services/needs';

const TONES = { error: 'bad', warning: 'warn', info: 'off' } as const;

/** Shows errors and warnings at once, and folds the notes away. */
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
        <Details
          summary={t('Diagnosis: {count, plural, one {# note} other {# notes}}', { count: notes.length })}
          c="dimmed"
          mb="xs"
        >
          <Findings nodeId={nodeId} findings={notes} />
        </Details>
      )}
    </>
  );
}

function Findings({ nodeId, findings }: { nodeId: string; findings: Schemas['Finding'][] }): ReactNode {
  const bindings = useBindings({ nodeId }).data?.items;
  const { mayAct, mayChange } = useUser();
  const node = useNode(nodeId).data;
  const profile = useProfiles().find(({ id }) => id === node?.profileId);
  const canFit = mayAct && node?.listing === 'all' && node.dialect !== 'standard';
  if (findings.length === 0) return null;
  return (
    <Stack gap="xs">
      {findings.map(({ code, severity, evidence, remedy, bindingId, serviceId, tool }) => {
        const binding = bindings?.find(({ id }) => id === bindingId);
        const service = bindings?.find((each) => each.serviceId === serviceId)?.service;
        return (
          <Notice key={code + evidence} tone={TONES[severity]} py="xs">
            <Subheading>{evidence}</Subheading>
            <Group justify="space-between" gap="xs">
              <span>
                {remedy} <ManualLink manual={`troubleshooting.md#${code}`} />
              </span>
              {code === 'too_many_tools' && canFit && (
                <SmallActionButton action={() => patchNode(nodeId, { listing: 'fit' })}>
                  {t('Fit the list')}
                </SmallActionButton>
              )}
              {service && <GiveValuesButton service={service} />}
              {tool && mayAct && (
                <SmallButton component={Link} to={`?${new URLSearchParams({ tab: 'try', tool })}`}>
                  {t('Try the tool')}
                </SmallButton>
              )}
              {code === 'routine_withheld' && (
                <SmallButton component={Link} to="?tab=routines">
                  {t('Show the routines')}
                </SmallButton>
              )}
              {binding &&
                code !== 'routine_withheld' &&
                mayAct &&
                (binding.source !== 'profile' || (profile && mayChange(profile))) && (
                  <SmallButton
                    onClick={() =>
                      chooseTools(
                        binding.source === 'profile' && profile ? { profileId: profile.id } : { nodeId },
                        binding,
                      )
                    }
                  >
                    {t('Look at the tools')}
                  </SmallButton>
                )}
            </Group>
          </Notice>
        );
      })}
    </Stack>
  );
}
