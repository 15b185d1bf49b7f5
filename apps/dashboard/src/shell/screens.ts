import type { ComponentType } from 'react';
import { SCREENS } from '../../../../src/contracts/screens';
import type { MenuLink } from '../parts/page';

interface PageModule {
  default: ComponentType;
  useMenuLink?: () => MenuLink;
}

const pages = import.meta.glob<PageModule>('../pages/*.tsx', { eager: true });

/** Each route, with what its page exports. */
export const screens = SCREENS.map((screen) => {
  const page = pages[`../pages/${screen.page}.tsx`];
  if (!page) throw new Error(`The route ${screen.path} needs the file pages/${screen.page}.tsx.`);
  return { ...screen, Page: page.default, useMenuLink: page.useMenuLink };
});
