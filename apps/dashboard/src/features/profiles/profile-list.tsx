import { Anchor, Badge, Card, Group, Text } from '@mantine/core';
import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { ALL, useQuery } from '../../api/client';
import { t } from '../../language';
import { Empty, Loaded } from '../../parts/loaded';
import { OwnerBadges } from '../../parts/owner';
import { Rows } from '../../parts/page';

export function ProfileList(): ReactNode {
  const profiles = useQuery('get', '/api/profiles', { params: { query: ALL } });
  return (
    <Loaded query={profiles}>
      {({ items }) =>
        items.length ? (
          <Rows>
            {items.map(({ id, name, description, isDefault, nodeCount, ...profile }) => (
              <Group key={id} justify="space-between" gap="xs">
                <div>
                  <Group gap={6}>
                    <Anchor component={Link} to={`/profiles/${id}`} fw={600}>
                      {name}
                    </Anchor>
                    {isDefault && <Badge>{t('Default')}</Badge>}
                    <OwnerBadges thing={profile} />
                  </Group>
                  <Text size="sm" c="dimmed">
                    {description}
                  </Text>
                </div>
                <Anchor component={Link} to={`/nodes?profile=${id}`} size="sm" underline="always">
                  {t('{count, plural, one {# node} other {# nodes}}', { count: nodeCount })}
                </Anchor>
              </Group>
            ))}
          </Rows>
        ) : (
          <Card>
            <Empty
              icon={Layers}
              text={t('No profiles yet. Make one here, or from the menu of a node that is set up.')}
            />
          </Card>
        )
      }
    </Loaded>
  );
}
