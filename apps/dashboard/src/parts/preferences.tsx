import { Button, Group, Text, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { useColorScheme } from '@mantine/hooks';
import { Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { LANGUAGES, languages } from '../../../../src/contracts/language';
import { report } from '../api/explain';
import { chooseLanguage, language, t } from '../language';
import { IconButton } from './buttons';
import logo from './logo.svg';

export const Brand = (): ReactNode => (
  <Group gap="xs" wrap="nowrap">
    <img src={logo} alt="" width={28} height={28} />
    <Text fw={700} size="lg" style={{ whiteSpace: 'nowrap' }}>
      Switchboard
    </Text>
  </Group>
);

export function Preferences(): ReactNode {
  const { setColorScheme } = useMantineColorScheme();
  const system = useColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <>
      {LANGUAGES.filter((code) => code !== language()).map((code, index) => (
        // The key is the position, so that the button keeps the focus when its language changes.
        <Button key={index} variant="subtle" px={8} onClick={() => report(chooseLanguage(code))}>
          {languages[code].shortName}
        </Button>
      ))}
      <IconButton
        icon={other === 'dark' ? Moon : Sun}
        label={other === 'dark' ? t('Dark mode') : t('Light mode')}
        // Switching back to what the system has means following the system again.
        onClick={() => setColorScheme(other === system ? 'auto' : other)}
      />
    </>
  );
}

/** The head of a page that needs no login. */
export const PlainHeader = (): ReactNode => (
  <Group justify="space-between">
    <Brand />
    <Group gap={0}>
      <Preferences />
    </Group>
  </Group>
);
