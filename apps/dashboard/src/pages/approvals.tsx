import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useQuery } from '../api/client';
import { ApprovalList } from '../features/approvals/approval-list';
import { t } from '../language';
import { type MenuLink, Page } from '../parts/page';

export const useMenuLink = (): MenuLink => ({
  icon: ShieldCheck,
  label: t('Approvals'),
  isHidden: !useQuery('get', '/api/approvals', { params: { query: { limit: 1 } } }).data?.total,
});

export default function ApprovalsPage(): ReactNode {
  return (
    <Page
      title={t('Approvals')}
      manual="rules.md#approval"
      hint={t('The calls that rules have held for approval in the last day.')}
    >
      <ApprovalList />
    </Page>
  );
}
