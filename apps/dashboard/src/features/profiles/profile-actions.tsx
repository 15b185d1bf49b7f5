import { Pencil, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { api, type Schemas } from '../../api/client';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { confirm, openDialog } from '../../parts/dialogs';
import { ProfileForm } from './profile-form';

export function ProfileActions({ profile }: { profile: Schemas['Profile'] }): ReactNode {
  const { id, name, nodeCount } = profile;
  const navigate = useNavigate();
  const edit = (): void =>
    openDialog(t('Edit {name}', { name }), (close) => <ProfileForm profile={profile} onSaved={close} />);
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
  return (
    <>
      <IconButton icon={Pencil} label={t('Edit {name}', { name })} onClick={edit} />
      <IconButton icon={Trash2} label={t('Delete {name}', { name })} onClick={remove} />
    </>
  );
}
