import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { describeLoss } from '../../../../../src/contracts/restore-report';
import { api, useQuery } from '../../api/client';
import { t } from '../../language';
import { SmallActionButton } from '../../parts/actions';
import { fullTime } from '../../parts/time';
import { Notice } from '../../parts/tone';

/** Tells admins what the last restore or repair has cost, since few of them read the log. */
export function RestoreNotice(): ReactNode {
  const report = useQuery('get', '/api/backup').data?.report;
  if (!report) return null;
  return (
    <Notice tone="warn" title={report.backupAt ? t('A backup was restored') : t('The database was repaired')}>
      <Stack gap="xs" align="start">
        {describeLoss(report, t, fullTime)}
        <SmallActionButton action={() => api.DELETE('/api/backup/report')}>{t('Dismiss')}</SmallActionButton>
      </Stack>
    </Notice>
  );
}
