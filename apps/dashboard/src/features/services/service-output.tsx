import type { ReactNode } from 'react';
import { byId, useQuery } from '../../api/client';
import { t } from '../../language';
import { Json } from '../../parts/json';
import { Titled } from '../../parts/text';

/** The last lines that a service's program has printed. The live feed has no event for them. */
export function ServiceOutput({ serviceId }: { serviceId: string }): ReactNode {
  const output = useQuery('get', '/api/mcp-services/{id}/output', byId(serviceId), { refetchInterval: 2000 });
  const { lines = [] } = output.data ?? {};
  return (
    lines.length > 0 && (
      <Titled title={t('Its output')}>
        <Json value={lines.join('\n')} />
      </Titled>
    )
  );
}
