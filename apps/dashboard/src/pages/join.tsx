import type { ReactNode } from 'react';
import { Join } from '../features/access/join';
import { Outside } from '../parts/outside';

export default function JoinPage(): ReactNode {
  return (
    <Outside>
      <Join />
    </Outside>
  );
}
