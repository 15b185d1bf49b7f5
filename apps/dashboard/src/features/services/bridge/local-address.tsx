import type { ReactNode } from 'react';
import { bridgeAddressOf } from '../../../../../../src/contracts/bridge';
import { useQuery } from '../../../api/client';
import { useUser } from '../../../api/user';
import { t } from '../../../language';
import { Notice } from '../../../parts/tone';
import { HomeNetworkSwitch } from '../../settings/network-section';
import { AddressLines } from './address-lines';

/** Shows an address that only Switchboard's own computer can reach. An admin can open the gateway here, and the token stays valid. */
export function LocalAddress({ address }: { address: string }): ReactNode {
  const { isAdmin } = useUser();
  const settings = useQuery('get', '/api/settings', undefined, { enabled: isAdmin }).data;
  const network = useQuery('get', '/api/settings/network', undefined, { enabled: isAdmin }).data;
  const homeUrl = network?.homeUrls[0];
  const token = new URL(address).searchParams.get('token') ?? '';
  return (
    <>
      <AddressLines address={homeUrl ? bridgeAddressOf(homeUrl, token) : address} />
      {!homeUrl && (
        <Notice tone="off">
          {t.sentences(
            t('This address works only on the computer that runs Switchboard.'),
            !isAdmin
              ? t(
                  'For another computer, ask an admin to open Switchboard to the home network, and then replace the address.',
                )
              : network?.isOpen || network?.isHostFixed
                ? t('For another computer, put in a host at which that computer reaches Switchboard.')
                : t('For another computer, open Switchboard to the home network, and copy the line again.'),
          )}
        </Notice>
      )}
      {settings && network && !network.isHostFixed && <HomeNetworkSwitch {...{ settings, network }} />}
    </>
  );
}
