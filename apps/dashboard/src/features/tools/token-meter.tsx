import { Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useQuery } from '../../api/client';
import { isBehindSearch, useNode, useToolset } from '../../api/node-queries';
import { t } from '../../language';

/** The size of a node's list against the budget. `change` is what unsaved choices would add to it. */
export function TokenMeter({ nodeId, change = 0 }: { nodeId: string; change?: number }): ReactNode {
  const toolset = useToolset(nodeId).data;
  const node = useNode(nodeId).data;
  const budget = useQuery('get', '/api/settings').data?.tokenBudget;
  if (!toolset || !node || !budget) return null;

  const isFolded = toolset.origins.some(isBehindSearch);
  // Which tools go behind the search is known only after saving, so count them all until then.
  const stored =
    isFolded && change
      ? toolset.origins.reduce((sum, { leftOut, tokens }) => sum + (leftOut ? 0 : tokens), 0)
      : toolset.tokens;
  const tokens = Math.max(0, stored + change);
  const isFitted = node.listing === 'fit' && node.dialect !== 'standard';
  const isWarned = tokens > budget && !isFitted;
  const excess = isFitted
    ? t('Some tools will stand behind the search.')
    : t('Past the budget: the endpoint may refuse a list this long.');
  return (
    <Stack gap={4}>
      <Progress
        value={Math.min(100, (100 * tokens) / budget)}
        color={isWarned ? 'var(--warn)' : undefined}
        aria-label={t('Share of the token budget')}
      />
      <Text size="xs" c={isWarned ? 'var(--warn)' : 'dimmed'}>
        {t.sentences(t('About {tokens} of {budget} tokens.', { tokens, budget }), tokens > budget && excess)}
      </Text>
    </Stack>
  );
}
