import { Group, Loader, Stack, Text } from '@mantine/core';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { errorOf, type Schemas } from '../../api/client';
import { eventsOf } from '../../api/events';
import { t } from '../../language';
import { Json } from '../../parts/json';
import type { ServiceKind } from './service-kind';

export type TestedCatalog = Pick<Schemas['ServiceDetail'], 'tools' | 'problems' | 'defaults' | 'otherTools'>;

const STARTING_LINES = 5;

interface TestEvent {
  output?: string[];
  catalog?: TestedCatalog;
  error?: Schemas['Fault'];
}

type Send = (options: { parseAs: 'stream'; signal: AbortSignal }) => Promise<{ response: Response }>;

export const namesOf = (tools: string[]): string =>
  tools.slice(0, 12).join(', ') + (tools.length > 12 ? ', …' : '');

/** Runs a test, which ends when the form goes. `output` is set while it runs. */
export function useServiceTest(): { output?: string[]; test: (send: Send) => Promise<TestedCatalog> } {
  const [output, setOutput] = useState<string[]>();
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  async function test(send: Send): Promise<TestedCatalog> {
    running.current = new AbortController();
    setOutput([]);
    try {
      const { response } = await send({ parseAs: 'stream', signal: running.current.signal });
      for await (const { catalog, error, output: lines } of eventsOf<TestEvent>(response)) {
        if (catalog) return catalog;
        if (error) throw errorOf(error);
        setOutput(lines);
      }
      throw new Error('The test broke off');
    } finally {
      setOutput(undefined);
    }
  }
  return { output, test };
}

export function Starting({
  kind,
  target = '',
  output,
}: {
  kind: ServiceKind;
  target?: string;
  output: string[];
}): ReactNode {
  return (
    <Stack gap={4} role="status">
      <Group gap="xs" wrap="nowrap">
        <Loader size={14} flex="none" aria-hidden />
        <Text size="sm">{kind.startingText?.(target) ?? t('Connecting…')}</Text>
      </Group>
      {output.length > 0 && <Json value={output.slice(-STARTING_LINES).join('\n')} />}
    </Stack>
  );
}
