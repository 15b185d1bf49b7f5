import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import { useUser } from '../api/user';
import { CallList } from '../features/activity/call-list';
import { DroppedRecords } from '../features/activity/dropped-records';
import { RoutineFromCalls } from '../features/routines/from-calls';
import { t } from '../language';
import { PageLink } from '../parts/links';
import { type MenuLink, Page } from '../parts/page';

export const useMenuLink = (): MenuLink => ({ icon: Activity, label: t('Activity') });

export default function ActivityPage(): ReactNode {
  const toAudit = useUser().isAdmin && (
    <PageLink to="/audit" size="sm">
      {t('Audit log')}
    </PageLink>
  );
  return (
    <Page
      title={t('Activity')}
      manual="monitoring.md#the-call-log"
      hint={t('Every tool call, as it happens.')}
      actions={toAudit}
    >
      <DroppedRecords />
      <CallList Action={RoutineFromCalls} />
    </Page>
  );
}
