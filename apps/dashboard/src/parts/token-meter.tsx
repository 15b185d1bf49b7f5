import { Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { byId, useQuery } from '../api/client';
import { isBehindSearch, useToolset } from '../api/node-queries';
import { t } from '../language';

/** The size of a node's list against the budget. `change` is what unsaved choices would add to it. */
export function TokenMeter({ nodeId, change = 0 }: { nodeId: string; change?: number }): ReactNode {
  const toolset = useToolset(nodeId).data;
  const node = useQuery('get', '/api/mcp-servers/{id}', byId(nodeId)).data;
  const budget = useQuery('get', '/api/settings').data?.tokenBudget;
  if (!toolset || !node || !budget) return null;

  const isFolded = toolset.origins.some(isBehindSearch);
  // How a changed list would be folded is known only once it is saved.
  const stored =
    isFolded && change
      ? toolset.origins.reduce((sum, { leftOut, tokens }) => sum + (leftOut ? 0 : tokens), 0)
      : toolset.tokens;
  const tokens = Math.max(0, stored + change);
  const isFitted = node.listing === 'fit' && node.dialect !== 'standard';
  const isWarned = tokens > budget && !isFitted;
  const excess = isFitted
    ? t(' Some tools will stand behind the search.', '部分工具将改由搜索提供。')
    : t(
        ' Past the budget: the endpoint may refuse a list this long.',
        '已超出预算：接入点可能拒绝这么长的列表。',
      );
  return (
    <Stack gap={4}>
      <Progress
        value={Math.min(100, (100 * tokens) / budget)}
        color={isWarned ? 'var(--warn)' : undefined}
        aria-label={t('Share of the token budget', '占 token 预算的比例')}
      />
      <Text size="xs" c={isWarned ? 'var(--warn)' : 'dimmed'}>
        {t(`About ${tokens} of ${budget} tokens.`, `约 ${tokens} 个 token，预算 ${budget}。`)}
        {tokens > budget && excess}
      </Text>
    </Stack>
  );
}
