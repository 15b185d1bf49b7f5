import { Button, Group, Loader, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { isLoopback } from '../../../../../../src/contracts/loopback';
import { byId, useQuery } from '../../../api/client';
import { explainFault } from '../../../api/explain';
import { t } from '../../../language';
import { Loaded } from '../../../parts/loaded';
import { Notice } from '../../../parts/tone';
import type { SavedStepProps } from '../service-kind';
import { namesOf } from '../service-test';
import { AddressLines } from './address-lines';
import { LocalAddress } from './local-address';

/** Shows a new address, and waits for a program to dial it. A bridge that has kept its former address has none to show. */
export function ConnectStep({ saved, onDone, isLast }: SavedStepProps & { isLast?: boolean }): ReactNode {
  const { id, bridgeAddress: address } = saved;
  const query = useQuery('get', '/api/mcp-services/{id}', byId(id));
  const health = query.data?.health;
  // Until its health changes, a bridge may still look connected through its former address.
  const isConnected = health?.state === 'up' && (!address || health.since !== saved.health.since);
  const failure = health?.cause?.code === 'bridge_program_failed' && health.cause;
  const Address = isLoopback(address ?? null) ? LocalAddress : AddressLines;
  return (
    <Stack>
      {address && <Address address={address} />}
      <Loaded query={query}>
        {({ tools, isEnabled }) =>
          !isEnabled ? (
            <Notice tone="off">{t('This service is switched off. Switch it on to see its tools.')}</Notice>
          ) : isConnected ? (
            <Notice tone="good">
              {t(
                'It has connected, and has {count, plural, =0 {no tools.} one {# tool: {names}} other {# tools: {names}}}',
                {
                  count: tools.length,
                  names: namesOf(tools.map(({ name }) => name)),
                },
              )}
            </Notice>
          ) : failure ? (
            <Notice tone="bad">{explainFault(failure)}</Notice>
          ) : (
            <Group gap="xs" wrap="nowrap" role="status">
              <Loader size={14} flex="none" aria-hidden />
              <Text size="sm">{t('Waiting for it to connect…')}</Text>
            </Group>
          )
        }
      </Loaded>
      <Button ml="auto" variant={isConnected ? undefined : 'default'} onClick={onDone}>
        {!isConnected ? t('Connect it later') : isLast ? t('Done') : t('Next')}
      </Button>
    </Stack>
  );
}
