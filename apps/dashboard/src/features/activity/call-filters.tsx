import { Group, Select, Stack } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { IconButton } from '../../parts/buttons';
import { useUrlState } from '../../parts/page';
import { Picker } from '../../parts/picker';
import { TimeRange, UrlSearchField, useChoice } from '../../parts/url-filters';
import { outcomes } from './call-details';

export function CallFilters({ hasNode, children }: { hasNode: boolean; children: ReactNode }): ReactNode {
  const [url] = useUrlState();
  const { mayAct } = useUser();
  const choice = useChoice();
  const isFiltered = ['node', 'service', 'outcome', 'from', 'to'].some((key) => url[key]);
  const [isOpen, { toggle }] = useDisclosure(isFiltered);
  // On a phone the filters would push the calls off the screen.
  const visibleFrom = isOpen ? undefined : 'sm';
  return (
    <Stack gap="xs">
      <Group gap="xs" wrap="nowrap">
        <UrlSearchField hint={mayAct ? t('Tool, arguments, result or cause') : t('Tool')} />
        <IconButton
          hiddenFrom="sm"
          variant={isFiltered ? 'filled' : 'default'}
          icon={ListFilter}
          label={t('Filters')}
          aria-expanded={isOpen}
          onClick={toggle}
        />
        {children}
      </Group>
      <Group gap="xs" visibleFrom={visibleFrom}>
        {!hasNode && <Picker route="/api/mcp-servers" {...choice('node', t('Node'))} />}
        <Picker route="/api/mcp-services" {...choice('service', t('Service'))} />
        <Select
          allowDeselect
          {...choice('outcome', t('Outcome'))}
          data={Object.entries(outcomes()).map(([value, [, label]]) => ({ value, label }))}
        />
        <TimeRange />
      </Group>
    </Stack>
  );
}
