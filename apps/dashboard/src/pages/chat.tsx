import { MessagesSquare } from 'lucide-react';
import { lazy } from 'react';
import { useQuery } from '../api/client';
import { useUser } from '../api/user';
import { t } from '../language';
import type { MenuLink } from '../parts/page';

export function useMenuLink(): MenuLink {
  const { isAdmin, isMember } = useUser();
  const provider = useQuery('get', '/api/chat-provider', undefined, { enabled: isMember }).data;
  return { icon: MessagesSquare, label: t('Chat'), isHidden: !isAdmin && !provider?.baseUrl };
}

export default lazy(() => import('../features/chat/chat'));
