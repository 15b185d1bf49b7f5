import type { ReactNode } from 'react';
import { api, byId, dataOf } from '../../../api/client';
import { t } from '../../../language';
import { ActionButton } from '../../../parts/actions';
import { SmallButton } from '../../../parts/buttons';
import { confirm, openDialog } from '../../../parts/dialogs';
import type { Service } from '../service-kind';
import { ConnectStep } from './connect-step';

/** Makes a bridge's address, and shows it. It asks first if that ends a former one. */
export function AddressButton({ service }: { service: Service }): ReactNode {
  const { id, name } = service;

  async function make(): Promise<void> {
    const made = await dataOf(api.POST('/api/mcp-services/{id}/bridge-address', byId(id)));
    openDialog(t('Connect {name}', { name }), (close) => (
      <ConnectStep saved={{ ...service, ...made }} onDone={close} isLast />
    ));
  }

  const ask = (): void =>
    confirm(
      t('Replace the address of {name}?', { name }),
      t(
        'The present address stops working at once, and whatever uses it is disconnected until you give it the new one. Its tools and rules are kept.',
      ),
      t('Replace'),
      make,
    );

  return service.hasBridgeAddress ? (
    <SmallButton w="fit-content" onClick={ask}>
      {t('Replace the address')}
    </SmallButton>
  ) : (
    <ActionButton size="xs" w="fit-content" action={make}>
      {t('Make the address')}
    </ActionButton>
  );
}
