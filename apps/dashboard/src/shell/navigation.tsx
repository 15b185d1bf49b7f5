import { Divider, NavLink } from '@mantine/core';
import {
  Activity,
  Blocks,
  BookOpen,
  Layers,
  LayoutDashboard,
  LogOut,
  MessagesSquare,
  ScrollText,
  Settings,
  ShieldCheck,
  Speaker,
  Users,
} from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { NavLink as RouterLink } from 'react-router';
import { api, useQuery } from '../api/client';
import { report } from '../api/explain';
import { useProfiles } from '../api/node-queries';
import { useUser } from '../api/user';
import { t } from '../language';
import { useHasApprovals } from '../pages/approvals/approvals-page';
import { manualUrl } from '../parts/manual-link';

/** What people set up comes first, then what they watch, then administration. A page that is of no use yet is left out. */
export function Navigation({ onChoose }: { onChoose: () => void }): ReactNode {
  const hasProfiles = useProfiles().length > 0;
  const hasApprovals = useHasApprovals();
  const { isAdmin, isMember, hasSeveralUsers } = useUser();
  const provider = useQuery('get', '/api/chat-provider', undefined, { enabled: isMember }).data;
  const managesUsers = isAdmin && hasSeveralUsers;
  const groups = [
    [
      { to: '/nodes', icon: Speaker, label: t('Nodes') },
      { to: '/services', icon: Blocks, label: t('Services') },
      hasProfiles && { to: '/profiles', icon: Layers, label: t('Profiles') },
      hasApprovals && { to: '/approvals', icon: ShieldCheck, label: t('Approvals') },
    ],
    [
      { to: isMember ? '/overview' : '/', icon: LayoutDashboard, label: t('Overview') },
      { to: '/activity', icon: Activity, label: t('Activity') },
      (isAdmin || Boolean(provider?.baseUrl)) && {
        to: '/chat',
        icon: MessagesSquare,
        label: t('Chat'),
      },
    ],
    [
      managesUsers && { to: '/users', icon: Users, label: t('Users') },
      managesUsers && { to: '/audit', icon: ScrollText, label: t('Audit log') },
      { to: '/settings', icon: Settings, label: t('Settings') },
    ],
  ];
  return (
    <>
      {groups.map((group, index) => (
        <Fragment key={index}>
          {index > 0 && <Divider my={6} />}
          {group
            .filter((page) => page !== false)
            .map(({ to, icon: Icon, label }) => (
              <NavLink
                key={to}
                component={RouterLink}
                to={to}
                label={label}
                leftSection={<Icon size={18} />}
                onClick={onChoose}
                bdrs="md"
              />
            ))}
        </Fragment>
      ))}
      <NavLink
        href={manualUrl()}
        target="_blank"
        mt="auto"
        bdrs="md"
        label={t('Manual')}
        leftSection={<BookOpen size={18} />}
      />
      <NavLink
        component="button"
        bdrs="md"
        label={t('Log out')}
        leftSection={<LogOut size={18} />}
        onClick={() => report(api.POST('/api/auth/logout'))}
      />
    </>
  );
}
