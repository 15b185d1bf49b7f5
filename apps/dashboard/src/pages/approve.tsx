import type { ReactNode } from 'react';
import { LinkedApproval } from '../features/approvals/linked-approval';
import { Outside } from '../parts/outside';

export default function ApprovePage(): ReactNode {
  return (
    <Outside top="md">
      <LinkedApproval />
    </Outside>
  );
}
