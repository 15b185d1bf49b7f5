import { Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { byId, useQuery } from '../api/client';
import { t } from '../language';

/** The size of a node's list against the budget. `change` is what unsaved choices would add to it. */
export function TokenMeter({ nodeId, change = 0 }: { nodeId: string; change?: number }): ReactNode {
  const stored = useQuery('get', '/api/mcp-servers/{id}/tools', byId(nodeId)).data?.tokens;
  const budget = useQuery('get', '/api/settings').data?.tokenBudget;
  if (stored === undefined || !budget) return null;
  const tokens = Math.max(0, stored + change);
  const isOver = tokens > budget;
  return (
    <Stack gap={4}>
      <Progress
        value={Math.min(100, (100 * tokens) / budget)}
        color={isOver ? 'var(--warn)' : undefined}
        aria-label={t('Share of the token budget', '占 token 预算的比例')}
      />
      <Text size="xs" c={isOver ? 'var(--warn)' : 'dimmed'}>
        {t(`About ${tokens} of ${budget} tokens.`, `约 ${tokens} 个 token，预算 ${budget}。`)}
        {isOver &&
          t(
            ' Past the budget: the endpoint may refuse a list this long.',
            '已超出预算：接入点可能拒绝这么长的列表。',
          )}
      </Text>
    </Stack>
  );
}
