import { Group, Select } from '@mantine/core';
import type { ReactNode } from 'react';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { useUrlState } from '../../parts/page';
import { Picker } from '../../parts/picker';
import { SearchField } from '../../parts/search-field';
import { TimeRange, useChoice } from '../../parts/url-filters';
import { outcomes } from './call-details';

export function CallFilters({ hasNode, children }: { hasNode: boolean; children: ReactNode }): ReactNode {
  const [url, setUrl] = useUrlState();
  const { mayAct } = useUser();
  const choice = useChoice();
  return (
    <>
      <Group gap="xs">
        <SearchField
          value={url.q ?? ''}
          hint={mayAct ? t('Tool, arguments, result or cause', '工具、参数、结果或原因') : t('Tool', '工具')}
          onSearch={(q) => setUrl({ q, page: null })}
        />
        {!hasNode && <Picker route="/api/mcp-servers" {...choice('node', t('Node', '节点'))} />}
        <Picker route="/api/mcp-services" {...choice('service', t('Service', '服务'))} />
        <Select
          {...choice('outcome', t('Outcome', '结果'))}
          data={Object.entries(outcomes()).map(([value, [, label]]) => ({ value, label }))}
        />
      </Group>
      <Group gap="xs" mt={-6}>
        <TimeRange />
        {children}
      </Group>
    </>
  );
}
