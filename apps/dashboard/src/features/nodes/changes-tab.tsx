import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { KEEP_PREVIOUS, useQuery } from '../../api/client';
import { usePaging } from '../../parts/pager';
import { AuditList } from '../audit/audit-list';

export function ChangesTab({ nodeId }: { nodeId: string }): ReactNode {
  const paging = usePaging();
  const params = { path: { id: nodeId }, query: paging.query };
  const entries = useQuery('get', '/api/mcp-servers/{id}/audit', { params }, KEEP_PREVIOUS);
  return (
    <Stack>
      <AuditList query={entries} paging={paging} />
    </Stack>
  );
}
