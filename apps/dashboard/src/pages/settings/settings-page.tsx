import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../../language';
import { Page } from '../../parts/page';
import { AlertsSection } from './alerts-section';
import { GeneralSection } from './general-section';
import { KeysSection } from './keys-section';
import { PasswordSection } from './password-section';
import { ProviderSection } from './provider-section';
import { UsersSection } from './users-section';

export const SettingsPage = (): ReactNode => (
  <Page title={t('Settings', '设置')}>
    <Stack maw={760}>
      <GeneralSection />
      <ProviderSection />
      <AlertsSection />
      <KeysSection />
      <PasswordSection />
      <UsersSection />
    </Stack>
  </Page>
);
