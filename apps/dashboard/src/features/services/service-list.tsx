import { Button, Card, Group, Stack } from '@mantine/core';
import { keepPreviousData } from '@tanstack/react-query';
import { ClipboardPaste, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ALL, useQuery } from '../../api/client';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { openDialog } from '../../parts/dialogs';
import { Empty, Loaded } from '../../parts/loaded';
import { Rows } from '../../parts/page';
import { SearchField } from '../../parts/search-field';
import { AddServiceButton } from './add/add-service';
import { ConfigFileState } from './config-file-state';
import { ServiceImport } from './service-import';
import { ownFirst, ServiceRow } from './service-row';

export const openServicesDialog = (): void => openDialog(t('Services'), () => <ServiceList />, '70rem');

export function ServiceList(): ReactNode {
  const { isAdmin, hasRoomForServices } = useUser();
  const [q, setQ] = useState('');
  const services = useQuery(
    'get',
    '/api/mcp-services',
    { params: { query: { ...ALL, q } } },
    { placeholderData: keepPreviousData },
  );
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
      <Loaded query={services}>
        {({ items }) =>
          items.length ? (
            <Rows>
              {ownFirst(items).map((service) => (
                <ServiceRow key={service.id} service={service} />
              ))}
            </Rows>
          ) : (
            <Card>
              <Empty
                icon={SearchX}
                text={q ? t('No service matches. Try other words.') : t('No services yet.')}
              />
            </Card>
          )
        }
      </Loaded>
    </Stack>
  );
}
