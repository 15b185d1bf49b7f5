import { Alert, Button, Group } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { Mic } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, dataOf } from '../api/client';
import { report } from '../api/explain';
import { t } from '../language';

async function speak(): Promise<void> {
  const { tool, heard } = await dataOf(api.POST('/api/demo/call'));
  notifications.show({ title: t(`The speaker called ${tool}`, `音箱调用了 ${tool}`), message: heard });
}

export const DemoBanner = (): ReactNode => (
  <Alert role="status" py="xs">
    <Group justify="space-between" gap="xs">
      {t(
        'This is a demo with a simulated speaker. Nothing is kept.',
        '这是使用模拟音箱的演示，不会保存任何内容。',
      )}
      <Button size="xs" leftSection={<Mic size={14} />} onClick={() => report(speak())}>
        {t('Make the speaker call a tool', '让音箱调用一个工具')}
      </Button>
    </Group>
  </Alert>
);
