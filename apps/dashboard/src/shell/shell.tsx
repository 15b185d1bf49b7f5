import { AppShell, Burger, Group, Stack } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { modals } from '@mantine/modals';
import { Blocks } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Outlet, useLocation } from 'react-router';
import { useLiveFeed } from '../api/live';
import { useUser } from '../api/user';
import { PendingApprovals } from '../features/approvals/approval-list';
import { RestoreNotice } from '../features/backup/restore-notice';
import { openServicesDialog } from '../features/services/service-list';
import { t } from '../language';
import { IconButton } from '../parts/buttons';
import { Brand, Preferences } from '../parts/preferences';
import { Notice } from '../parts/tone';
import { DemoBanner } from './demo-banner';
import { Navigation } from './navigation';

export function Shell({ isDemo }: { isDemo: boolean }): ReactNode {
  const isLive = useLiveFeed();
  const { isAdmin } = useUser();
  const [isMenuOpen, menu] = useDisclosure();
  const { pathname } = useLocation();
  useEffect(() => {
    scrollTo(0, 0);
  }, [pathname]);
  // A dialog may show a new key, which must not outlast the login.
  useEffect(() => () => modals.closeAll(), []);

  return (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 200, breakpoint: 'sm', collapsed: { mobile: !isMenuOpen } }}
      padding="md"
    >
      <AppShell.Header>
        <a className="skip-link" href="#main">
          {t('Skip to the content')}
        </a>
        <Group h="100%" px="sm" gap={0} wrap="nowrap">
          <Burger
            opened={isMenuOpen}
            onClick={menu.toggle}
            hiddenFrom="sm"
            size="sm"
            mr={6}
            aria-label={t('Menu')}
          />
          <Brand />
          <Group ml="auto" gap={0} wrap="nowrap">
            <IconButton icon={Blocks} label={t('Open the services')} onClick={openServicesDialog} />
            <Preferences />
          </Group>
        </Group>
      </AppShell.Header>
      {/* Hidden and not just moved aside, so that the keyboard skips a closed menu. */}
      <AppShell.Navbar
        p="xs"
        display={{ base: isMenuOpen ? 'flex' : 'none', sm: 'flex' }}
        style={{ overflowY: 'auto' }}
      >
        <Navigation onChoose={menu.close} />
      </AppShell.Navbar>
      <AppShell.Main id="main">
        <Stack maw={1200} mx="auto">
          {isDemo && isAdmin && <DemoBanner />}
          {!isLive && (
            <Notice tone="warn">{t('This page is out of date. Reconnecting to Switchboard…')}</Notice>
          )}
          {isAdmin && <RestoreNotice />}
          <PendingApprovals />
          <Outlet />
        </Stack>
      </AppShell.Main>
    </AppShell>
  );
}
