import { Button, Stack, Text } from '@mantine/core';
import { ClipboardPaste, Globe, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { t } from '../../language';
import { ServiceForm } from './service-form';
import { ServiceImport } from './service-import';

/** Asks what kind of service it is, and then for that kind's fields. */
export function ServiceWizard({ onSaved }: { onSaved: (serviceIds: string[]) => void }): ReactNode {
  const [kind, setKind] = useState<string>();
  if (kind === 'paste') return <ServiceImport onDone={onSaved} />;
  if (kind) return <ServiceForm isProgram={kind === 'stdio'} onSaved={(id) => onSaved([id])} />;

  const kinds = [
    {
      value: 'http',
      icon: Globe,
      title: 'HTTP',
      hint: t('It runs somewhere else, and has a URL.', '它在别处运行，有一个网址。'),
    },
    {
      value: 'stdio',
      icon: SquareTerminal,
      title: 'stdio',
      hint: t(
        'A program that Switchboard starts, such as npx or a Python script.',
        '由 Switchboard 启动的本地程序，例如 npx 或 Python 脚本。',
      ),
    },
    {
      value: 'paste',
      icon: ClipboardPaste,
      title: t('Paste a snippet', '粘贴配置片段'),
      hint: t(
        "The JSON from a service's page, or another program's config.",
        '服务说明页面上的 JSON，或其他程序的配置。',
      ),
    },
  ];
  return (
    <Stack gap="xs">
      {kinds.map(({ value, icon: Icon, title, hint }) => (
        <Button
          key={value}
          variant="default"
          h="auto"
          py="sm"
          justify="flex-start"
          leftSection={<Icon size={22} />}
          styles={{ label: { display: 'block', whiteSpace: 'normal', textAlign: 'left' } }}
          onClick={() => setKind(value)}
        >
          <Text component="span" display="block" fw={600}>
            {title}
          </Text>
          <Text component="span" display="block" size="sm" c="dimmed">
            {hint}
          </Text>
        </Button>
      ))}
    </Stack>
  );
}
