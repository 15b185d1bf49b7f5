import { Anchor, Button, Text } from '@mantine/core';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { rich, t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { Loaded } from '../../parts/loaded';
import { OwnerBadges, ShareSwitch } from '../../parts/owner';
import { Page, Section } from '../../parts/page';
import { AddService } from '../add-service/add-service';
import { BindingList } from '../node/binding-list';
import { ProfileForm } from '../nodes/profile-form';

export function ProfilePage(): ReactNode {
  const { id = '' } = useParams();
  return (
    <Loaded query={useQuery('get', '/api/profiles/{id}', byId(id))}>
      {(profile) => <ProfileDetails key={id} profile={profile} />}
    </Loaded>
  );
}

function ProfileDetails({ profile }: { profile: Schemas['Profile'] }): ReactNode {
  const { id, name, description, isDefault, nodeCount } = profile;
  const isChangeable = useUser().mayChange(profile);
  const navigate = useNavigate();
  const nodes = (
    <Anchor component={Link} to={`/nodes?profile=${id}`} inherit underline="always">
      {t('{count, plural, one {# node} other {# nodes}}', { count: nodeCount })}
    </Anchor>
  );
  const edit = (): void =>
    openDialog(t('Edit {name}', { name }), (close) => <ProfileForm profile={profile} onSaved={close} />);
  const add = (): void =>
    openDialog(
      t('Add a service for {count, plural, one {# node} other {# nodes}}', { count: nodeCount }),
      (close) => <AddService holder={{ profileId: id }} onDone={close} />,
    );
  const remove = (): void =>
    confirm(
      t('Delete {name}?', { name }),
      nodeCount
        ? t(
            'That reaches {count, plural, one {# node} other {# nodes}}. They lose its services. A customised one stays, with all its restrictions.',
            { count: nodeCount },
          )
        : t('No node follows it.'),
      t('Delete'),
      () =>
        api
          .DELETE('/api/profiles/{id}', { params: { path: { id }, query: { nodeCount } } })
          .then(() => navigate('/profiles')),
    );
  const actions = isChangeable && (
    <>
      <IconButton icon={Pencil} label={t('Edit {name}', { name })} onClick={edit} />
      <IconButton icon={Trash2} label={t('Delete {name}', { name })} onClick={remove} />
    </>
  );
  return (
    <Page
      title={name}
      hint={description}
      actions={
        <>
          <OwnerBadges thing={profile} />
          {actions}
        </>
      }
    >
      <Text size="sm">
        {isDefault
          ? rich('Followed by {nodes}, and by every new one.', { nodes })
          : rich('Followed by {nodes}', { nodes })}
      </Text>
      <ShareSwitch
        thing={profile}
        description={t(
          'Its rules apply to them, and its approvals go to its owner. They see its services by name, its rules and its fixed values.',
        )}
        onShare={(isShared) => api.PATCH('/api/profiles/{id}', { ...byId(id), body: { isShared } })}
      />
      <Section
        title={t('Services')}
        manual="profiles.md"
        hint={isChangeable && t('A change here reaches every node that follows the profile.')}
        actions={
          isChangeable && (
            <Button leftSection={<Plus size={16} />} onClick={add}>
              {t('Add a service')}
            </Button>
          )
        }
      >
        <BindingList holder={{ profileId: id }} />
      </Section>
    </Page>
  );
}
