import { LayoutDashboard } from 'lucide-react';
import { useUser } from '../api/user';
import { Overview } from '../features/overview/overview';
import { t } from '../language';
import type { MenuLink } from '../parts/page';

export const useMenuLink = (): MenuLink => ({
  icon: LayoutDashboard,
  label: t('Overview'),
  to: useUser().isMember ? '/overview' : '/',
});

export default Overview;
