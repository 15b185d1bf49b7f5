import { Anchor, Button, Checkbox, Group, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { Schemas } from '../../api/client';
import { count, t } from '../../language';
import { Rows } from '../../parts/page';
import { BulkActions, type Filter } from './bulk-actions';
import { HeartbeatBar, useHeartbeats } from './heartbeat-bar';
import { NodeActions } from './node-actions';
import { NodeStatus, NodeTimes } from './node-status';

export function NodeList({
  nodes,
  total,
  filter,
}: {
  nodes: Schemas['Node'][];
  total: number;
  filter: Filter;
}): ReactNode {
  const [selection, select] = useState<string[] | 'all'>([]);
  const shownIds = nodes.map((node) => node.id);
  const heartbeatOf = useHeartbeats(shownIds);
  const ids = selection === 'all' ? shownIds : selection;
  const amount = selection === 'all' ? total : ids.length;
  const isPageSelected = shownIds.every((id) => ids.includes(id));

  return (
    <Rows>
      <Group gap="sm" mih={56}>
        <Checkbox
          aria-label={t('Select this page', '选择本页')}
          checked={isPageSelected}
          indeterminate={amount > 0 && !isPageSelected}
          onChange={() => select(amount ? [] : shownIds)}
        />
        <Text size="sm" c="dimmed">
          {amount
            ? t(`${amount.toLocaleString('en')} selected`, `已选 ${amount} 个`)
            : t(count(total, 'node'), `共 ${total} 个节点`)}
        </Text>
        {amount > 0 && amount < total && (
          <Button size="xs" variant="subtle" onClick={() => select('all')}>
            {t(`Select all ${total.toLocaleString('en')} that match`, `选择全部 ${total} 个匹配项`)}
          </Button>
        )}
        {amount > 0 && (
          <BulkActions
            target={selection === 'all' ? { filter } : { ids }}
            amount={amount}
            onDone={() => select([])}
          />
        )}
      </Group>
      {nodes.map((node) => (
        <div key={node.id} className="node-row">
          <Checkbox
            aria-label={t(`Select ${node.name}`, `选择 ${node.name}`)}
            checked={ids.includes(node.id)}
            onChange={({ target }) =>
              select(target.checked ? [...ids, node.id] : ids.filter((id) => id !== node.id))
            }
          />
          <div>
            <Anchor component={Link} to={`/nodes/${node.id}`} fw={600}>
              {node.name}
            </Anchor>
            <Text size="xs" c="dimmed" lineClamp={2}>
              {node.description}
            </Text>
          </div>
          <NodeStatus node={node} />
          <div className="wide">
            <HeartbeatBar heartbeat={heartbeatOf(node.id)} />
            <NodeTimes node={node} />
          </div>
          <NodeActions node={node} />
        </div>
      ))}
    </Rows>
  );
}
