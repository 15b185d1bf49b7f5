import { Alert, Button, Group } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { DoorOpen, Mic } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { report } from '../api/explain';
import { t } from '../language';
import { SmallButton } from '../parts/buttons';

async function speak(route: '/api/demo/call' | '/api/demo/door'): Promise<void> {
  const { tool, heard } = await dataOf(api.POST(route));
  notifications.show({ title: t('The speaker called {tool}', { tool }), message: heard });
}

export const DemoBanner = (): ReactNode => (
  <Alert role="status" py="xs">
    <Group justify="space-between" gap="xs">
      {t('This is a demo with a simulated speaker. Nothing is kept.')}
      <Group gap="xs">
        <SmallButton leftSection={<DoorOpen size={14} />} onClick={() => report(speak('/api/demo/door'))}>
          {t('Make it ask for the door')}
        </SmallButton>
        <Button size="xs" leftSection={<Mic size={14} />} onClick={() => report(speak('/api/demo/call'))}>
          {t('Make the speaker call a tool')}
        </Button>
      </Group>
    </Group>
  </Alert>
);
