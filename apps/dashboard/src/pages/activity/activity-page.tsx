import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { count, t } from '../../language';
import { Page } from '../../parts/page';
import { Notice } from '../../parts/tone';
import { CallList } from './call-list';

export function ActivityPage(): ReactNode {
  const toAudit = useUser().isAdmin && (
    <Anchor component={Link} to="/audit" size="sm">
      {t('Audit log', '审计日志')}
    </Anchor>
  );
  return (
    <Page
      title={t('Activity', '活动')}
      manual="monitoring.md#the-call-log"
      hint={t('Every tool call, as it happens.', '实时显示每一次工具调用。')}
      actions={toAudit}
    >
      <DroppedRecords />
      <CallList />
    </Page>
  );
}

export function DroppedRecords(): ReactNode {
  const dropped = useQuery('get', '/api/stats').data?.droppedRecords;
  if (!dropped) return null;
  return (
    <Notice tone="warn">
      {t(
        `${count(dropped, 'call')} ran but could not be logged, because the database did not keep up.`,
        `有 ${dropped} 次调用已执行但未能记录，因为数据库来不及写入。`,
      )}
    </Notice>
  );
}
