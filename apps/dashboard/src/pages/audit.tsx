import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { useUser } from '../api/user';
import { AuditSearch } from '../features/audit/audit-search';
import { t } from '../language';
import { type MenuLink, Page } from '../parts/page';

export function useMenuLink(): MenuLink {
  const { isAdmin, hasSeveralUsers } = useUser();
  return { icon: ScrollText, label: t('Audit log'), isHidden: !isAdmin || !hasSeveralUsers };
}

export default function AuditPage(): ReactNode {
  return (
    <Page title={t('Audit log')} manual="audit-log.md" hint={t('Who changed what, when and from where.')}>
      <AuditSearch />
    </Page>
  );
}
