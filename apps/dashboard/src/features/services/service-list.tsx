import { Button, Group, Stack } from '@mantine/core';
import { ClipboardPaste, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ALL, KEEP_PREVIOUS, type Schemas, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { EmptyCard } from '../../parts/loaded';
import { LoadedRows } from '../../parts/loaded-rows';
import { SearchField } from '../../parts/search-field';
import { AddServiceButton } from './add/add-service';
import { ConfigFileState } from './config-file-state';
import { ServiceImport } from './service-import';
import { ServiceRow } from './service-row';

export const openServicesDialog = (): void => openDialog(t('Services'), () => <ServiceList />, '70rem');

const builtInLast = (services: Schemas['Service'][]): Schemas['Service'][] =>
  services.toSorted((a, b) => Number(a.source === 'system') - Number(b.source === 'system'));

export function ServiceList(): ReactNode {
  const { isAdmin, hasRoomForServices } = useUser();
  const [q, setQ] = useState('');
  const services = useQuery(
    'get',
    '/api/mcp-services',
    { params: { query: { ...ALL, q } } },
    { ...KEEP_PREVIOUS, select: (list) => ({ ...list, items: builtInLast(list.items) }) },
  );
  const hint = q ? t('No service matches. Try other words.') : t('No services yet.');
  return (
    <Stack>
      <Group gap="xs">
        <SearchField value={q} onSearch={setQ} />
        {hasRoomForServices && (
          <>
            <Button
              variant="default"
              leftSection={<ClipboardPaste size={16} />}
              onClick={() => openDialog(t('Import a config'), (close) => <ServiceImport onDone={close} />)}
            >
              {t('Import')}
            </Button>
            <AddServiceButton />
          </>
        )}
      </Group>
      {isAdmin && <ConfigFileState />}
      <LoadedRows query={services} empty={<EmptyCard icon={SearchX} text={hint} />}>
        {(service) => <ServiceRow key={service.id} service={service} />}
      </LoadedRows>
    </Stack>
  );
}
