import { Badge, Group } from '@mantine/core';
import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { ALL, useQuery } from '../../api/client';
import { t } from '../../language';
import { PageLink } from '../../parts/links';
import { EmptyCard } from '../../parts/loaded';
import { LoadedRows } from '../../parts/loaded-rows';
import { OwnerBadges } from '../../parts/owner';
import { Hint } from '../../parts/text';

export function ProfileList(): ReactNode {
  const profiles = useQuery('get', '/api/profiles', { params: { query: ALL } });
  const hint = t('No profiles yet. Make one here, or from the menu of a node that is set up.');
  return (
    <LoadedRows query={profiles} empty={<EmptyCard icon={Layers} text={hint} />}>
      {({ id, name, description, isDefault, nodeCount, ...profile }) => (
        <Group key={id} justify="space-between" gap="xs">
          <div>
            <Group gap={6}>
              <PageLink to={`/profiles/${id}`} fw={600}>
                {name}
              </PageLink>
              {isDefault && <Badge>{t('Default')}</Badge>}
              <OwnerBadges thing={profile} />
            </Group>
            <Hint>{description}</Hint>
          </div>
          <PageLink to={`/nodes?profile=${id}`} size="sm" underline="always">
            {t('{count, plural, one {# node} other {# nodes}}', { count: nodeCount })}
          </PageLink>
        </Group>
      )}
    </LoadedRows>
  );
}
