import { Group, Select, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { useUrlState } from '../../parts/page';
import { Picker } from '../../parts/picker';
import { SearchField } from '../../parts/search-field';
import { outcomes } from './call-details';

/** They live in the URL. Times are the viewer's local ones. */
export function CallFilters({ hasNode, children }: { hasNode: boolean; children: ReactNode }): ReactNode {
  const [url, setUrl] = useUrlState();
  const { mayAct } = useUser();
  const choice = (key: string, label: string): object => ({
    flex: '1 1 8rem',
    'aria-label': label,
    placeholder: label,
    value: url[key] ?? null,
    clearable: true,
    clearButtonProps: { 'aria-label': t('Clear', '清除') },
    onChange: (chosen: string | null) => setUrl({ [key]: chosen, page: null }),
  });
  const time = (key: string, label: string): ReactNode => (
    <TextInput
      flex="1 1 15rem"
      maw={{ sm: '18rem' }}
      type="datetime-local"
      aria-label={label}
      leftSection={label}
      leftSectionWidth={52}
      max="9998-12-31T23:59"
      value={url[key] ?? ''}
      onChange={({ target }) => setUrl({ [key]: target.value, page: null })}
    />
  );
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
        {time('from', t('From', '从'))}
        {time('to', t('To', '到'))}
        {children}
      </Group>
    </>
  );
}
