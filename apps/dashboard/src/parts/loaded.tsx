import { Button, Center, Group, Loader, Stack, Text, ThemeIcon } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client';
import { explainError } from '../api/explain';
import { t } from '../language';
import { Notice } from './tone';

/** Shows a query's loading and error states. What was loaded stays on screen through an outage. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T, unknown>;
  children: (data: T) => ReactNode;
}): ReactNode {
  const isGone = query.error instanceof ApiError && query.error.problem.status === 404;
  if (query.data !== undefined && !isGone) return children(query.data);
  if (!query.error) {
    return (
      <Center p="xl">
        <Loader role="status" aria-label={t('Loading', '加载中')} />
      </Center>
    );
  }
  return (
    <Notice tone="bad">
      <Group justify="space-between">
        {explainError(query.error)}
        <Button size="xs" variant="default" onClick={() => void query.refetch()}>
          {t('Try again', '重试')}
        </Button>
      </Group>
    </Notice>
  );
}

/** An empty list, with what to do next. */
export function Empty({
  icon: Icon,
  text,
  children,
}: {
  icon: LucideIcon;
  text: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <Stack align="center" py="xl" px="md" gap="sm">
      <ThemeIcon variant="light" size={48} radius="xl">
        <Icon size={24} />
      </ThemeIcon>
      <Text c="dimmed" ta="center" maw={460}>
        {text}
      </Text>
      {children}
    </Stack>
  );
}
