import { Group, Text } from '@mantine/core';
import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { ALL, api, byId, type Schemas, useQuery } from '../../api/client';
import { report } from '../../api/explain';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { LoadedRows } from '../../parts/loaded-rows';
import { Section } from '../../parts/page';
import { Caption } from '../../parts/text';
import { fullTime } from '../../parts/time';
import { Chip } from '../../parts/tone';

/** The order matters, since a browser's user agent also names some of the browsers below it. */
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
      <LoadedRows query={logins}>{(login) => <LoginRow key={login.id} {...login} />}</LoadedRows>
    </Section>
  );
}

function LoginRow({ id, userAgent, address, createdAt, isCurrent }: Schemas['Login']): ReactNode {
  const device = deviceOf(userAgent ?? '');
  return (
    <Group justify="space-between" gap="xs">
      <div style={{ flex: '1 1 10rem' }}>
        <Text fw={600}>{device}</Text>
        <Caption>{[fullTime(createdAt), address].filter(Boolean).join(' · ')}</Caption>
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
