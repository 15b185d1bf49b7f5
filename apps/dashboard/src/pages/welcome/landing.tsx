import type { ReactNode } from 'react';
import { Navigate } from 'react-router';
import { useQuery } from '../../api/client';
import { Loaded } from '../../parts/loaded';

/** Sends a newcomer to the guided first run, and anyone who has nodes to them. */
export function Landing(): ReactNode {
  const nodes = useQuery('get', '/api/mcp-servers', { params: { query: { limit: 1 } } }, { gcTime: 0 });
  return (
    <Loaded query={nodes}>{({ total }) => <Navigate to={total ? '/nodes' : '/welcome'} replace />}</Loaded>
  );
}
