import { Anchor, Button, Text } from '@mantine/core';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate, useParams } from 'react-router';
import { api, byId, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { count, t } from '../../language';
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
  const nodes = t(count(nodeCount, 'node'), `${nodeCount} 个节点`);
  const edit = (): void =>
    openDialog(t(`Edit ${name}`, `编辑 ${name}`), (close) => (
      <ProfileForm profile={profile} onSaved={close} />
    ));
  const add = (): void =>
    openDialog(t(`Add a service for ${nodes}`, `为 ${nodes}添加服务`), (close) => (
      <AddService holder={{ profileId: id }} onDone={close} />
    ));
  const remove = (): void =>
    confirm(
      t(`Delete ${name}?`, `删除 ${name}？`),
      nodeCount
        ? t(
            `That reaches ${nodes}. They lose its services. A customised one stays, with all its restrictions.`,
            `这会影响 ${nodes}：它们将失去方案里的服务。已单独定制的服务会保留，现有的限制也不变。`,
          )
        : t('No node follows it.', '没有节点使用它。'),
      t('Delete', '删除'),
      () =>
        api
          .DELETE('/api/profiles/{id}', { params: { path: { id }, query: { nodeCount } } })
          .then(() => navigate('/profiles')),
    );
  const actions = isChangeable && (
    <>
      <IconButton icon={Pencil} label={t(`Edit ${name}`, `编辑 ${name}`)} onClick={edit} />
      <IconButton icon={Trash2} label={t(`Delete ${name}`, `删除 ${name}`)} onClick={remove} />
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
        {t('Followed by ', '使用者：')}
        <Anchor component={Link} to={`/nodes?profile=${id}`} inherit underline="always">
          {nodes}
        </Anchor>
        {isDefault && t(', and by every new one.', '，以及以后的新节点。')}
      </Text>
      <ShareSwitch
        thing={profile}
        description={t(
          'Its rules apply to them, and its approvals go to its owner. They see its services by name, its rules and its fixed values.',
          '其中的规则对成员有效，审批由方案的主人处理。成员能看到其中的服务名称、规则和固定值。',
        )}
        onShare={(isShared) => api.PATCH('/api/profiles/{id}', { ...byId(id), body: { isShared } })}
      />
      <Section
        title={t('Services', '服务')}
        manual="profiles.md"
        hint={
          isChangeable &&
          t(
            'A change here reaches every node that follows the profile.',
            '这里的修改会影响使用该方案的所有节点。',
          )
        }
        actions={
          isChangeable && (
            <Button leftSection={<Plus size={16} />} onClick={add}>
              {t('Add a service', '添加服务')}
            </Button>
          )
        }
      >
        <BindingList holder={{ profileId: id }} />
      </Section>
    </Page>
  );
}
