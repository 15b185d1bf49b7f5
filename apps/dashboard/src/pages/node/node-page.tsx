import { Anchor, Button, Card, Group, Stack, Text } from '@mantine/core';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { byId, type Schemas, useQuery } from '../../api/client';
import { useProfiles } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { rich, t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { FoldedTabs } from '../../parts/folded-tabs';
import { Loaded } from '../../parts/loaded';
import { OwnerBadges } from '../../parts/owner';
import { Page, Section, useUrlState } from '../../parts/page';
import { Ago } from '../../parts/time';
import { TokenMeter } from '../../parts/token-meter';
import { CallList } from '../activity/call-list';
import { HeartbeatBar, useHeartbeats } from '../nodes/heartbeat-bar';
import { NodeActions } from '../nodes/node-actions';
import { NodeStatus } from '../nodes/node-status';
import { AddService } from '../add-service/add-service';
import { BindingList } from './binding-list';
import { ChangesTab } from './changes-tab';
import { ConnectionHistory } from './connection-history';
import { Diagnosis } from './diagnosis';
import { HostsTab } from './hosts-tab';
import { LibraryTab } from './library-tab';
import { Tester } from './tester';
import { ToolList } from './tool-list';

export function NodePage(): ReactNode {
  const { id = '' } = useParams();
  const query = useQuery('get', '/api/mcp-servers/{id}', byId(id));
  return <Loaded query={query}>{(node) => <NodeDetails key={id} node={node} />}</Loaded>;
}

function NodeDetails({ node }: { node: Schemas['Node'] }): ReactNode {
  const heartbeatOf = useHeartbeats([node.id]);
  const profile = useProfiles().find(({ id }) => id === node.profileId);
  const { mayAct } = useUser();
  const common = [
    { value: 'tools', label: t('Tools'), content: <ToolsTab node={node} /> },
    mayAct && { value: 'try', label: t('Try a tool'), content: <Tester nodeId={node.id} /> },
    { value: 'activity', label: t('Activity'), content: <CallList nodeId={node.id} /> },
  ].filter((tab) => tab !== false);
  const others = [
    { value: 'history', label: t('Connections'), content: <ConnectionHistory node={node} /> },
    { value: 'changes', label: t('Changes'), content: <ChangesTab nodeId={node.id} /> },
    mayAct && { value: 'hosts', label: t('Use elsewhere'), content: <HostsTab node={node} /> },
    mayAct && {
      value: 'library',
      label: t('Prompts and resources'),
      content: <LibraryTab nodeId={node.id} />,
    },
  ].filter((tab) => tab !== false);
  return (
    <Page
      title={node.name}
      hint={node.description}
      actions={
        <>
          <OwnerBadges thing={node} />
          <NodeActions node={node} />
        </>
      }
    >
      <Card>
        <Group justify="space-between" align="flex-start">
          <Stack gap={4} flex="1 1 18rem">
            <NodeStatus node={node} />
            {profile && (
              <Text size="sm">
                {rich('Follows the profile {name}', {
                  name: (
                    <Anchor component={Link} to={`/profiles/${profile.id}`} inherit underline="always">
                      {profile.name}
                    </Anchor>
                  ),
                })}
              </Text>
            )}
            <Text size="sm" c="dimmed">
              {Object.entries(node.variables)
                .map(([name, value]) => `${name} = ${value}`)
                .join(' · ')}
            </Text>
          </Stack>
          <div style={{ flex: '0 1 18rem' }}>
            <HeartbeatBar heartbeat={heartbeatOf(node.id)} />
          </div>
        </Group>
      </Card>
      <Diagnosis nodeId={node.id} />
      <FoldedTabs common={common} others={others} />
    </Page>
  );
}

function ToolsTab({ node }: { node: Schemas['Node'] }): ReactNode {
  const [, setUrl] = useUrlState();
  const { mayAct } = useUser();
  const add = (): void =>
    openDialog(t('Add a service'), (close) => <AddService holder={{ nodeId: node.id }} onDone={close} />);
  return (
    <Stack>
      <Section
        title={t('Services')}
        manual="getting-started.md"
        hint={t('Each service bound here gives the agent its tools.')}
        actions={
          mayAct && (
            <Button leftSection={<Plus size={16} />} onClick={add}>
              {t('Add a service')}
            </Button>
          )
        }
      >
        <BindingList holder={{ nodeId: node.id }} />
      </Section>
      <Section
        title={t('Tools that the agent gets')}
        manual="voice.md"
        hint={rich('It last fetched this list: {time}', { time: <Ago time={node.lastListedAt} /> })}
      >
        <TokenMeter nodeId={node.id} />
        <ToolList nodeId={node.id} onTry={mayAct ? (tool) => setUrl({ tab: 'try', tool }) : undefined} />
      </Section>
    </Stack>
  );
}
