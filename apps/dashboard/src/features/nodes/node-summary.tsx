import { Anchor, Card, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../../api/client';
import { useProfiles } from '../../api/node-queries';
import { rich } from '../../language';
import { HeartbeatBar, useHeartbeats } from './heartbeat-bar';
import { NodeStatus } from './node-status';

export function NodeSummary({ node }: { node: Schemas['Node'] }): ReactNode {
  const heartbeatOf = useHeartbeats([node.id]);
  const profile = useProfiles().find(({ id }) => id === node.profileId);
  return (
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
  );
}
