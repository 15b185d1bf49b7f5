import { Badge } from '@mantine/core';
import { User, Users } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Owned, useUser } from '../api/user';
import { t } from '../language';
import { ActionSwitch } from './actions';

type Shareable = Owned & { name: string; isShared: boolean };

/** Whose a thing is, unless it is the user's own, and whether it is shared. */
export function OwnerBadges({ thing }: { thing: Owned & { isShared?: boolean } }): ReactNode {
  const { id, isMember, hasSeveralUsers } = useUser();
  return (
    <>
      {thing.ownerName && thing.ownerId !== id && (
        <Badge leftSection={<User size={12} role="img" aria-label={t('Owner')} />}>{thing.ownerName}</Badge>
      )}
      {thing.isShared && hasSeveralUsers && (
        <Badge leftSection={<Users size={12} />}>{isMember ? t('Shared with you') : t('Shared')}</Badge>
      )}
    </>
  );
}

export function ShareSwitch({
  thing: { name, ownerRole, isShared },
  onShare,
  description,
}: {
  thing: Shareable;
  onShare: (isShared: boolean) => Promise<unknown>;
  description?: string;
}): ReactNode {
  const { isAdmin, hasSeveralUsers } = useUser();
  if (!isAdmin || !hasSeveralUsers || ownerRole !== 'admin') return null;
  return (
    <ActionSwitch
      size={description ? 'sm' : 'xs'}
      label={t('Members may use it')}
      aria-label={t('{name}: Members may use it', { name })}
      description={description}
      checked={isShared}
      action={onShare}
    />
  );
}
