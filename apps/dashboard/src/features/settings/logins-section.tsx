import { Group, Text } from '@mantine/core';
import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { ALL, api, byId, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { Loaded } from '../../parts/loaded';
import { Rows, Section } from '../../parts/page';
import { fullTime } from '../../parts/time';
import { Chip } from '../../parts/tone';

/** Each claims to be some of those after it too. */
const BROWSERS = {
  WeChat: /MicroMessenger/,
  Edge: /Edg/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  HarmonyOS: /Harmony/,
  Android: /Android/,
  iOS: /iPhone|iPad/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  Linux: /Linux/,
};

function deviceOf(userAgent: string): string {
  const names = [BROWSERS, SYSTEMS].flatMap(
    (known) => Object.entries(known).find(([, sign]) => sign.test(userAgent))?.[0] ?? [],
  );
  return names.join(' · ') || userAgent.slice(0, 60) || t('Unknown browser');
}

export function LoginsSection(): ReactNode {
  const logins = useQuery('get', '/api/auth/logins', { params: { query: ALL } });
  return (
    <Section title={t('Where you are logged in')} hint={t('A login lasts 30 days.')}>
      <Loaded query={logins}>
        {({ items }) => (
          <Rows>
            {items.map((login) => (
              <LoginRow key={login.id} login={login} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

function LoginRow({
  login: { id, userAgent, address, createdAt, isCurrent },
}: {
  login: Schemas['Login'];
}): ReactNode {
  const device = deviceOf(userAgent ?? '');
  return (
    <Group justify="space-between" gap="xs">
      <div style={{ flex: '1 1 10rem' }}>
        <Text fw={600}>{device}</Text>
        <Text size="xs" c="dimmed">
          {[fullTime(createdAt), address].filter(Boolean).join(' · ')}
        </Text>
      </div>
      {isCurrent ? (
        <Chip tone="good">{t('This browser')}</Chip>
      ) : (
        <IconButton
          icon={LogOut}
          label={t('Log out {device}', { device })}
          onClick={() => report(api.DELETE('/api/auth/logins/{id}', byId(id)))}
        />
      )}
    </Group>
  );
}
