import { AppShell, Burger, Group, NavLink, Stack } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import {
  Activity,
  Blocks,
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
import { type ReactNode, useEffect } from 'react';
import { Outlet, NavLink as RouterLink, useLocation } from 'react-router';
import { api, useQuery } from '../api/client';
import { useProfiles } from '../api/node-queries';
import { report } from '../api/explain';
import { useLiveFeed } from '../api/live';
import { useUser } from '../api/user';
import { t } from '../language';
import { PendingApprovals, useHasApprovals } from '../pages/approvals/approvals-page';
import { openServicesDialog } from '../pages/services/services-page';
import { IconButton } from '../parts/buttons';
import { Notice } from '../parts/tone';
import { DemoBanner } from './demo-banner';
import { Brand, Preferences } from './preferences';

export function Shell({ isDemo }: { isDemo: boolean }): ReactNode {
  const isLive = useLiveFeed();
  const hasProfiles = useProfiles().length > 0;
  const hasApprovals = useHasApprovals();
  const { isAdmin, isMember, hasCompany } = useUser();
  const hasChat =
    useQuery('get', '/api/chat-provider', undefined, { enabled: isMember }).data?.baseUrl || isAdmin;
  const [isMenuOpen, menu] = useDisclosure();
  const { pathname } = useLocation();
  useEffect(() => {
    scrollTo(0, 0);
  }, [pathname]);
  // A dialog may show a new key, which must not outlast the login.
  useEffect(() => () => modals.closeAll(), []);
  const overview = { to: '/', icon: LayoutDashboard, label: t('Overview', '概览') };
  const nodes = { to: '/nodes', icon: Speaker, label: t('Nodes', '节点') };
  const pages = [
    ...(isMember ? [nodes, { ...overview, to: '/overview' }] : [overview, nodes]),
    ...(hasProfiles ? [{ to: '/profiles', icon: Layers, label: t('Profiles', '方案') }] : []),
    { to: '/services', icon: Blocks, label: t('Services', '服务') },
    { to: '/activity', icon: Activity, label: t('Activity', '活动') },
    ...(hasApprovals ? [{ to: '/approvals', icon: ShieldCheck, label: t('Approvals', '审批') }] : []),
    ...(hasChat ? [{ to: '/chat', icon: MessagesSquare, label: t('Chat', '对话') }] : []),
    ...(isAdmin && hasCompany
      ? [
          { to: '/users', icon: Users, label: t('Users', '用户') },
          { to: '/audit', icon: ScrollText, label: t('Audit log', '审计日志') },
        ]
      : []),
    { to: '/settings', icon: Settings, label: t('Settings', '设置') },
  ];

  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 200, breakpoint: 'sm', collapsed: { mobile: !isMenuOpen } }}
      padding="md"
    >
      <AppShell.Header>
        <a className="skip-link" href="#main">
          {t('Skip to the content', '跳到正文')}
        </a>
        <Group h="100%" px="sm" gap={0} wrap="nowrap">
          <Burger
            opened={isMenuOpen}
            onClick={menu.toggle}
            hiddenFrom="sm"
            size="sm"
            mr={6}
            aria-label={t('Menu', '菜单')}
          />
          <Brand />
          <Group ml="auto" gap={0} wrap="nowrap">
            <IconButton
              icon={Blocks}
              label={t('Open the services', '打开服务列表')}
              onClick={openServicesDialog}
            />
            <Preferences />
          </Group>
        </Group>
      </AppShell.Header>
      {/* Hidden and not just moved aside, so that the keyboard skips a closed menu. */}
      <AppShell.Navbar p="xs" display={{ base: isMenuOpen ? 'flex' : 'none', sm: 'flex' }}>
        {pages.map(({ to, icon: Icon, label }) => (
          <NavLink
            key={to}
            component={RouterLink}
            to={to}
            label={label}
            leftSection={<Icon size={18} />}
            onClick={menu.close}
            bdrs="md"
          />
        ))}
        <NavLink
          component="button"
          mt="auto"
          bdrs="md"
          label={t('Log out', '退出登录')}
          leftSection={<LogOut size={18} />}
          onClick={() => report(api.POST('/api/auth/logout'))}
        />
      </AppShell.Navbar>
      <AppShell.Main id="main">
        <Stack maw={1200} mx="auto">
          {isDemo && isAdmin && <DemoBanner />}
          {!isLive && (
            <Notice tone="warn">
              {t(
                'This page is out of date. Reconnecting to Switchboard…',
                '页面内容已过时，正在重新连接 Switchboard…',
              )}
            </Notice>
          )}
          <PendingApprovals />
          <Outlet />
        </Stack>
      </AppShell.Main>
    </AppShell>
  );
}
