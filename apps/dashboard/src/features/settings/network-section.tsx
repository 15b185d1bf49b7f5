import { Anchor, Group, Stack, TextInput } from '@mantine/core';
import { QRCodeSVG } from 'qrcode.react';
import type { ReactNode } from 'react';
import { isLoopback } from '../../../../../src/contracts/loopback';
import { api, dataOf, type Schemas, useQuery } from '../../api/client';
import { t } from '../../language';
import { ActionSwitch } from '../../parts/actions';
import { SmallButton } from '../../parts/buttons';
import { confirm } from '../../parts/dialogs';
import { useEditForm } from '../../parts/edit-form';
import { Form } from '../../parts/form';
import { Loaded } from '../../parts/loaded';
import { Section } from '../../parts/page';
import { Hint } from '../../parts/text';
import { Notice } from '../../parts/tone';
import { saySaved } from './general-section';

interface Props {
  settings: Schemas['Settings'];
  network: Schemas['Network'];
}

export function NetworkSection(): ReactNode {
  const settingsQuery = useQuery('get', '/api/settings');
  const networkQuery = useQuery('get', '/api/settings/network');
  return (
    <Section title={t('Phones and other devices')} manual="settings.md#phones-and-other-devices">
      <Loaded query={settingsQuery}>
        {(settings) => (
          <Loaded query={networkQuery}>
            {(network) => (
              <Stack>
                <HomeNetworkSwitch {...{ settings, network }} />
                <PhoneCode {...network} />
                <PublicUrlForm {...{ settings, network }} />
              </Stack>
            )}
          </Loaded>
        )}
      </Loaded>
    </Section>
  );
}

const setOpen = (isOpenToHomeNetwork: boolean): Promise<unknown> =>
  api.PATCH('/api/settings', { body: { isOpenToHomeNetwork } });

async function switchTo(isOpen: boolean): Promise<unknown> {
  if (isOpen || isLoopback(location.origin)) return setOpen(isOpen);
  return confirm(
    t('Close it to the home network?'),
    t('This device may lose the dashboard too. You can open it again on the computer that runs Switchboard.'),
    t('Close it'),
    () => setOpen(false),
  );
}

export function HomeNetworkSwitch({
  settings,
  network: { isOpen, isHostFixed, homeUrls },
}: Props): ReactNode {
  const isWanted = settings.isOpenToHomeNetwork && !isHostFixed;
  return (
    <>
      <ActionSwitch
        label={t('Open to the home network')}
        description={
          isHostFixed
            ? t('This is set by --host or SWITCHBOARD_HOST.')
            : t('Devices on the same Wi-Fi can then open the dashboard. They still have to log in.')
        }
        checked={isHostFixed ? isOpen : isWanted}
        disabled={isHostFixed}
        action={switchTo}
      />
      {isWanted && !isOpen && (
        <Notice tone="bad">
          {t('Its port cannot be opened there. Start Switchboard with another --port.')}
        </Notice>
      )}
      {isWanted && isOpen && homeUrls.length === 0 && (
        <Notice tone="warn">{t('This computer is on no home network.')}</Notice>
      )}
    </>
  );
}

function PhoneCode({ linkBase, homeUrls }: Schemas['Network']): ReactNode {
  if (isLoopback(linkBase)) return null;
  return (
    <Group>
      <QRCodeSVG
        value={linkBase}
        size={148}
        marginSize={4}
        title={t('QR code of {url}', { url: linkBase })}
      />
      <Stack gap={4} flex="1 1 10rem">
        {[...new Set([linkBase, ...homeUrls])].map((url) => (
          <Anchor key={url} href={url} size="sm" fw={url === linkBase ? 600 : undefined}>
            {url}
          </Anchor>
        ))}
        <Hint>
          {t(
            "Scan it with the phone's camera. If it does not open, allow the port in this computer's firewall.",
          )}
        </Hint>
      </Stack>
    </Group>
  );
}

function PublicUrlForm({ settings, network: { isPublicUrlFixed, linkBase } }: Props): ReactNode {
  const { form, isUnsaved, patch } = useEditForm({
    stored: settings,
    toValues: ({ publicUrl }) => ({ publicUrl: publicUrl ?? '' }),
    toBody: ({ publicUrl }) => ({ publicUrl: publicUrl.trim() || null }),
  });
  const label = t('Public address');
  if (isPublicUrlFixed)
    return (
      <TextInput
        label={label}
        description={t('This is set by SWITCHBOARD_PUBLIC_URL.')}
        value={linkBase}
        readOnly
      />
    );
  const { origin } = location;
  const isOffered = !isLoopback(origin) && origin !== linkBase && origin !== form.values.publicUrl;
  return (
    <Form
      form={form}
      isUnsaved={isUnsaved}
      onSubmit={() => patch((body) => dataOf(api.PATCH('/api/settings', { body }))).then(saySaved)}
    >
      <TextInput
        label={label}
        description={t(
          'Links for approvals and invitations start with it. You need one behind a proxy or in Docker.',
        )}
        placeholder="https://switchboard.example.com"
        {...form.getInputProps('publicUrl')}
      />
      {isOffered && (
        <SmallButton w="fit-content" onClick={() => form.setValues({ publicUrl: origin })}>
          {t('Use {origin}', { origin })}
        </SmallButton>
      )}
    </Form>
  );
}
