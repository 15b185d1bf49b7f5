import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { sayDuration } from '../../../../src/contracts/routine';
import { t } from '../language';
import { ArgumentTable } from './argument-table';
import { Hint, ToolName } from './text';

interface CheckedStep {
  number: number;
  tool: string;
  arguments?: Record<string, unknown>;
  afterSeconds: number;
  isKnown: boolean;
  summary?: string | null;
  chip?: ReactNode;
}

/** The steps of a routine, as the rules saw them before its run. */
export const StepList = ({ steps }: { steps: CheckedStep[] }): ReactNode =>
  steps.length > 0 && (
    <Stack gap="sm" role="list" aria-label={t('Steps')}>
      {steps.map(({ number, tool, arguments: args = {}, afterSeconds, isKnown, summary, chip }) => (
        <Stack key={number} gap={4} role="listitem">
          <Group gap="xs" justify="space-between">
            <ToolName>
              {number}. {tool}
            </ToolName>
            {chip}
          </Group>
          {afterSeconds > 0 && (
            <Text size="sm">
              {t('It runs after {duration}.', { duration: sayDuration(afterSeconds, t) })}
            </Text>
          )}
          {summary && <Text size="sm">{summary}</Text>}
          <ArgumentTable args={args} />
          {!isKnown && <Hint>{t('It is checked again when its arguments are known.')}</Hint>}
        </Stack>
      ))}
    </Stack>
  );
