import { Blocks } from 'lucide-react';
import type { ReactNode } from 'react';
import { ServiceList } from '../features/services/service-list';
import { t } from '../language';
import { type MenuLink, Page } from '../parts/page';

export const useMenuLink = (): MenuLink => ({ icon: Blocks, label: t('Services') });

export default function ServicesPage(): ReactNode {
  return (
    <Page
      title={t('Services')}
      manual="adding-services.md"
      hint={t('A service offers tools. Bind it to a node, and that agent can use them.')}
    >
      <ServiceList />
    </Page>
  );
}
