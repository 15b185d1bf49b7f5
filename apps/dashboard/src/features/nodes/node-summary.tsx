import { Card, Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { useProfiles } from '../../api/node-queries';
import { rich } from '../../language';
import { InlineLink } from '../../parts/links';
import { Hint } from '../../parts/text';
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
                name: <InlineLink to={`/profiles/${profile.id}`}>{profile.name}</InlineLink>,
              })}
            </Text>
          )}
          <Hint>
            {Object.entries(node.variables)
              .map(([name, value]) => `${name} = ${value}`)
              .join(' · ')}
          </Hint>
        </Stack>
        <div style={{ flex: '0 1 18rem' }}>
          <HeartbeatBar heartbeat={heartbeatOf(node.id)} />
        </div>
      </Group>
    </Card>
  );
}
