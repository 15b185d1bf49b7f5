import { Anchor, Badge, Button, Card, Group, Text } from '@mantine/core';
import { Layers, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { ALL, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { OwnerBadges } from '../../parts/owner';
import { Page, Rows } from '../../parts/page';
import { ProfileForm } from '../nodes/profile-form';

export function ProfilesPage(): ReactNode {
  const { mayAct } = useUser();
  const navigate = useNavigate();
  const profiles = useQuery('get', '/api/profiles', { params: { query: ALL } });
  const add = (): void =>
    openDialog(t('Make a profile'), (close) => (
      <ProfileForm
        onSaved={({ id }) => {
          close();
          void navigate(`/profiles/${id}`);
        }}
      />
    ));
  return (
    <Page
      title={t('Profiles')}
      manual="profiles.md"
      hint={t('A profile is a set of services, with their choices and rules, that many nodes follow.')}
      actions={
        mayAct && (
          <Button leftSection={<Plus size={16} />} onClick={add}>
            {t('Make a profile')}
          </Button>
        )
      }
    >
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
    </Page>
  );
}
