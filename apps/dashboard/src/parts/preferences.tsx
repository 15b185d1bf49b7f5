import { Button, Group, Menu, Text, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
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

const LanguageMenu = (): ReactNode => (
  <Menu>
    <Menu.Target>
      <Button variant="subtle" px={8}>
        {languages[language()].shortName}
      </Button>
    </Menu.Target>
    <Menu.Dropdown>
      {LANGUAGES.map((code) => (
        <Menu.Item
          key={code}
          aria-current={code === language()}
          fw={code === language() ? 700 : undefined}
          lang={languages[code].locale}
          onClick={() => report(chooseLanguage(code))}
        >
          {languages[code].name}
        </Menu.Item>
      ))}
    </Menu.Dropdown>
  </Menu>
);

export function Preferences(): ReactNode {
  const { setColorScheme } = useMantineColorScheme();
  const system = useColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <>
      <LanguageMenu />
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
