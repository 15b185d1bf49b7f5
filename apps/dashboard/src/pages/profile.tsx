import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { api, byId, type Schemas, useQuery } from '../api/client';
import { useUser } from '../api/user';
import { BindingList } from '../features/bindings/binding-list';
import { ProfileActions } from '../features/profiles/profile-actions';
import { AddServiceButton } from '../features/services/add/add-service';
import { rich, t } from '../language';
import { InlineLink } from '../parts/links';
import { Loaded } from '../parts/loaded';
import { OwnerBadges, ShareSwitch } from '../parts/owner';
import { Page, Section } from '../parts/page';

export default function ProfilePage(): ReactNode {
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
  const nodes = (
    <InlineLink to={`/nodes?profile=${id}`}>
      {t('{count, plural, one {# node} other {# nodes}}', { count: nodeCount })}
    </InlineLink>
  );
  return (
    <Page
      title={name}
      hint={description}
      actions={
        <>
          <OwnerBadges thing={profile} />
          {isChangeable && <ProfileActions profile={profile} />}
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
            <AddServiceButton
              nodeOrProfile={{ profileId: id }}
              title={t('Add a service for {count, plural, one {# node} other {# nodes}}', {
                count: nodeCount,
              })}
            />
          )
        }
      >
        <BindingList nodeOrProfile={{ profileId: id }} />
      </Section>
    </Page>
  );
}
