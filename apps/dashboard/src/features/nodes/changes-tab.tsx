import { Stack } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useQuery } from '../../api/client';
import { pageQuery } from '../../parts/pager';
import { AuditList } from '../audit/audit-list';

export function ChangesTab({ nodeId }: { nodeId: string }): ReactNode {
  const [page, setPage] = useState(1);
  const params = { path: { id: nodeId }, query: pageQuery(page) };
  const entries = useQuery(
    'get',
    '/api/mcp-servers/{id}/audit',
    { params },
    { placeholderData: keepPreviousData },
  );
  return (
    <Stack>
      <AuditList query={entries} page={page} onPage={setPage} />
    </Stack>
  );
}
