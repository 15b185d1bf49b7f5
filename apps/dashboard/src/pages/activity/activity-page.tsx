import { Anchor } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { Page } from '../../parts/page';
import { Notice } from '../../parts/tone';
import { CallList } from './call-list';

export function ActivityPage(): ReactNode {
  const toAudit = useUser().isAdmin && (
    <Anchor component={Link} to="/audit" size="sm">
      {t('Audit log')}
    </Anchor>
  );
  return (
    <Page
      title={t('Activity')}
      manual="monitoring.md#the-call-log"
      hint={t('Every tool call, as it happens.')}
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
        '{count, plural, one {# call} other {# calls}} ran but could not be logged, because the database did not keep up.',
        { count: dropped },
      )}
    </Notice>
  );
}
