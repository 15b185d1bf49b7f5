import { MessagesSquare } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { useQuery } from '../api/client';
import { useUser } from '../api/user';
import { t } from '../language';
import type { MenuLink } from '../parts/page';

const Chat = lazy(() => import('../features/chat/chat'));

export function useMenuLink(): MenuLink {
  const { isAdmin, isMember } = useUser();
  const provider = useQuery('get', '/api/chat-provider', undefined, { enabled: isMember }).data;
  return { icon: MessagesSquare, label: t('Chat'), isHidden: !isAdmin && !provider?.baseUrl };
}

export default function ChatPage(): ReactNode {
  return (
    <Suspense>
      <Chat />
    </Suspense>
  );
}
