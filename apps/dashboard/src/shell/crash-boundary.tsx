import { Button, Stack, Text } from '@mantine/core';
import { Component, type ReactNode } from 'react';
import { t } from '../language';

/** Stands in for a screen that fails to render, as when a tab from before an upgrade asks for a script that is gone. */
export class CrashBoundary extends Component<{ children: ReactNode }, { hasCrashed: boolean }> {
  override state = { hasCrashed: false };

  static getDerivedStateFromError(): { hasCrashed: boolean } {
    return { hasCrashed: true };
  }

  override render(): ReactNode {
    if (!this.state.hasCrashed) return this.props.children;
    return (
      <Stack component="main" role="alert" align="center" p="xl">
        <Text ta="center">
          {t('This page could not be shown. Switchboard may have been upgraded since you opened it.')}
        </Text>
        <Button onClick={() => location.reload()}>{t('Reload')}</Button>
      </Stack>
    );
  }
}
