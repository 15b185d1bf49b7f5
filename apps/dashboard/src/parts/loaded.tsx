import { Card, Center, Group, Loader, Stack, Text, ThemeIcon } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client';
import { explainError } from '../api/explain';
import { t } from '../language';
import { SmallButton } from './buttons';
import { Notice, type Tone } from './tone';

/** Shows a query's loading and error states. What was loaded stays on screen through an outage, marked as old. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T, unknown>;
  children: (data: T) => ReactNode;
}): ReactNode {
  const { data, error } = query;
  const problem = error instanceof ApiError ? error.problem : undefined;
  const failure = (tone: Tone, prefix?: string): ReactNode => (
    <Notice tone={tone}>
      <Group justify="space-between">
        {t.sentences(prefix, explainError(error))}
        <SmallButton onClick={() => void query.refetch()}>{t('Try again')}</SmallButton>
      </Group>
    </Notice>
  );
  if (data !== undefined && problem?.status !== 404) {
    // While the gateway cannot be reached at all, the page's own banner says so.
    return (
      <>
        {problem && failure('warn', t('This may be out of date.'))}
        {children(data)}
      </>
    );
  }
  if (error) return failure('bad');
  return (
    <Center p="xl">
      <Loader role="status" aria-label={t('Loading')} />
    </Center>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  text: string;
  children?: ReactNode;
}

/** An empty list, with what to do next. */
export function Empty({ icon: Icon, text, children }: EmptyProps): ReactNode {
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

/** `Empty` in a card, for a list that is not inside one. */
export const EmptyCard = (props: EmptyProps): ReactNode => (
  <Card>
    <Empty {...props} />
  </Card>
);
